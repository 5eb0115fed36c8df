import * as z from 'zod/mini';
import { BATCH_SIZE_FORMS, readBatchSize, type BatchSize } from '@brine/core';
import { checkSettings } from './check-settings';
import { flag, numeric, text } from './kinds';
import { outputShape, type OutputSettings } from './output-settings';
import { underRoot } from './paths';
import { defaultPaths } from './places';
import { readWrittenConfig } from './written-config';

export interface ClientSettings extends OutputSettings {
  readonly sock_dir: string;
  /** In seconds. */
  readonly timeout: number;
  readonly failhard: boolean;
  /** `salt` runs a job on this many minions, or more, as a batch. 0 sets no limit. */
  readonly batch_safe_limit: number;
  readonly batch_safe_size: BatchSize;
}

export function clientShape() {
  return {
    root_dir: text('/'),
    sock_dir: text(defaultPaths('master').sock_dir),
    timeout: numeric(z.number().check(z.gte(0)), 5),
    failhard: flag(false),
    batch_safe_limit: numeric(z.int().check(z.gte(0)), 0),
    batch_safe_size: z._default(batchSize(), { amount: 8, isPercent: false }),
    ...outputShape(),
  };
}

function batchSize() {
  const read = z.transform((written: string | number) => readBatchSize(String(written)));
  const expected = `expected ${BATCH_SIZE_FORMS}`;
  return z.pipe(z.pipe(z.union([z.string(), z.number()], expected), read), z.custom<BatchSize>(Boolean, expected));
}

/** What `salt`, `salt-key` and `salt-run` need of the master's files. The rest is the daemon's to judge. */
export function loadClientConfig(dir: string): ClientSettings {
  const { root_dir, ...settings } = checkSettings(readWrittenConfig(dir, 'master'), clientShape());
  return { ...settings, sock_dir: underRoot(root_dir, settings.sock_dir) };
}
