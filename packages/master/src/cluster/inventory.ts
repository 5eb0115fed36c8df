import { createHash } from 'node:crypto';
import { FileRoots } from '@brine/compiler';
import { compareText, encode, type Value } from '@brine/core';
import { takeSurvey } from '../fleet/file-server';
import type { MasterParts } from '../runners/context';
import type { Inventory } from './messages';

const MOST_NAMED = 5;
const SHARED_SETTINGS = [
  'auto_accept',
  'ext_pillar',
  'external_auth',
  'gitfs_remotes',
  'keep_jobs_megabytes',
  'keep_jobs_seconds',
  'nodegroups',
  'schedule',
  'secret_pillar',
];

/** What this master would serve and do, which is right only if every master has it alike. */
export async function takeInventory(parts: Pick<MasterParts, 'sources' | 'settings' | 'opts'>): Promise<Inventory> {
  const { sources, settings, opts } = parts;
  const inventory: Inventory = new Map();
  const trees = { file: sources.roots(), pillar: new FileRoots(settings.pillar_roots) };
  for (const [kind, roots] of Object.entries(trees)) {
    for (const saltenv of roots.environments()) {
      const { files } = (await takeSurvey(roots, saltenv)).manifest;
      const served = [...files].filter(([path]) => !/(^|\/)\.git\//.test(path));
      inventory.set(`the ${kind} roots of ${saltenv}`, new Map(served.map(([path, { hash }]) => [path, hash])));
    }
  }
  const digests = new Map(SHARED_SETTINGS.map((name) => [name, digestOf(opts.get(name) ?? null)]));
  // Its rules are gathered from every config file.
  digests.set('reactor', digestOf(settings.reactor.map(({ name, value }) => [name, value])));
  return inventory.set('the settings', digests);
}

/** A sentence for each way in which `other` is not as `own`. */
export function differencesFrom(own: Inventory, other: Inventory): string[] {
  return keysOf(own, other).flatMap((subject) => {
    const [ours = new Map<string, string>(), theirs = new Map<string, string>()] = [
      own.get(subject),
      other.get(subject),
    ];
    const unlike = keysOf(ours, theirs).filter((name) => ours.get(name) !== theirs.get(name));
    const more = unlike.length > MOST_NAMED ? ` and ${unlike.length - MOST_NAMED} more` : '';
    return unlike.length > 0 ? [`${subject} differ in ${unlike.slice(0, MOST_NAMED).join(', ')}${more}`] : [];
  });
}

function keysOf(...maps: ReadonlyMap<string, unknown>[]): string[] {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))].sort(compareText);
}

function digestOf(value: Value): string {
  return createHash('sha256').update(encode(value)).digest('hex');
}
