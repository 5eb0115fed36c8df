import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Awaitable } from '@brine/core';
import { ScratchHost } from '../../packages/modules/src/host.fixture';
import { ScratchRoot } from '../support/scratch-root';
import type { Example } from './example';

const OUT = '/srv/out';

/** Where an example runs. States are written as in an example, and each gives its fields. */
interface Stage {
  prepare(): Awaitable<unknown>;
  predict(...states: string[]): Promise<unknown[]>;
  apply(...states: string[]): Promise<unknown[]>;
  snapshot(): Awaitable<unknown[]>;
  remove(): Awaitable<void>;
}

function underSalt({ served = {} }: Example): Record<string, string> {
  return Object.fromEntries(Object.entries(served).map(([file, text]) => [`salt/${file}`, text]));
}

export function inFolder(example: Example): Stage {
  const host = new ScratchHost();
  host.write(underSalt(example));
  return {
    prepare: () => example.prepare && execSync(example.prepare, { cwd: host.out }),
    predict: (...states) => host.predict(...states),
    apply: (...states) => host.apply(...states),
    snapshot: () => describeFolder(host.root),
    remove: () => host.remove(),
  };
}

/** All that can be told of everything but the cache. The change time shows even a write of the same bytes. */
function describeFolder(root: string): unknown[] {
  const names = fs.readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => !name.startsWith('cache'));
  return names.sort().map((name) => {
    const file = path.join(root, name);
    const stats = fs.lstatSync(file, { bigint: true });
    const facts = [stats.ino, stats.mode, stats.uid, stats.gid, stats.ctimeNs].join(' ');
    return { name, facts, text: stats.isFile() ? fs.readFileSync(file, 'latin1') : undefined };
  });
}

export async function onScratchRoot(example: Example): Promise<Stage> {
  const root = await ScratchRoot.create();
  root.write(underSalt(example));
  const placed = (states: string[]): string[] => states.map((state) => state.replaceAll('@OUT@', OUT));
  return {
    prepare: () => root.sh(`mkdir -p ${OUT}; cd ${OUT}; ${example.prepare ?? ''}`),
    predict: (...states) => root.predict(...placed(states)),
    apply: (...states) => root.apply(...placed(states)),
    snapshot: async () => (await root.snapshot()).filter((line) => !example.system?.scratchFiles?.test(line)),
    remove: () => root.remove(),
  };
}
