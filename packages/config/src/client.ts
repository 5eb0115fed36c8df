import * as z from 'zod/mini';
import { checkSettings } from './check-settings';
import { numeric, text } from './kinds';
import { outputShape, type OutputSettings } from './output-settings';
import { underRoot } from './paths';
import { readWrittenConfig } from './written-config';

export interface ClientSettings extends OutputSettings {
  readonly sock_dir: string;
  /** In seconds. */
  readonly timeout: number;
}

export function clientShape() {
  return {
    root_dir: text('/'),
    sock_dir: text('/var/run/salt/master'),
    timeout: numeric(z.number().check(z.gte(0)), 5),
    ...outputShape(),
  };
}

/** What `salt`, `salt-key` and `salt-run` need of the master's files. The rest is the daemon's to judge. */
export function loadClientConfig(dir: string): ClientSettings {
  const { root_dir, ...settings } = checkSettings(readWrittenConfig(dir, 'master'), clientShape());
  return { ...settings, sock_dir: underRoot(root_dir, settings.sock_dir) };
}
