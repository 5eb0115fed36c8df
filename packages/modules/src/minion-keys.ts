import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { str } from '@brine/core';
import { defineHost, type HostFunction } from '@brine/functions';

const KEY_FOLDERS = ['minions', 'minions_pre', 'minions_rejected', 'minions_denied'];

function keysIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const keys = readdirSync(folder, { withFileTypes: true }).filter((key) => key.isFile() && !key.name.startsWith('.'));
  return keys.map(({ name }) => name).sort((left, right) => (left.toLowerCase() < right.toLowerCase() ? -1 : 1));
}

export const minionKeyFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'minion.list',
    summary: "Lists the minions in the key folders of a Salt master on this host. A Brine master's are not there.",
    parameters: {},
    run(_, { opts }) {
      const masterFolder = str(opts.get('pki_dir') ?? '').replaceAll('minion', 'master');
      return new Map(KEY_FOLDERS.map((folder) => [folder, keysIn(join(masterFolder, folder))]));
    },
  }),
];
