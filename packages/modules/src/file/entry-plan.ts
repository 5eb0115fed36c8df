import type { Awaitable, Dict } from '@brine/core';
import type { Alteration, Plan, Resource } from '@brine/functions';
import { onceThere } from '../plans';
import { deniedEntry, deniedOwner, unlessDenied } from './access';
import { findParents, folderResource, withFolders } from './folders';
import { missingAccounts, type Wanted } from './permissions';

/** Something to put at a path: a link, a copy, or what is moved there. */
export interface NewEntry {
  readonly path: string;
  /** Whether it is a folder or leads to one, if that is known. */
  readonly isFolder: boolean | undefined;
  readonly makedirs: boolean;
  /** The owner of it and its new folders, and the mode of those folders. */
  readonly wanted: Wanted;
  readonly missing?: readonly Resource[];
  readonly denial?: string | undefined;
  /** By default, only that the path becomes something unknown. */
  readonly alters?: readonly Alteration[];
  readonly changes: Dict;
  readonly pending: string;
  readonly done: string;
  readonly make: () => Awaitable<void>;
}

export function planEntry(entry: NewEntry): Plan {
  const { path, isFolder, wanted, changes } = entry;
  const { toMake, missing } = findParents(path, entry.makedirs);
  const denial = entry.denial ?? deniedEntry(toMake[0] ?? path) ?? deniedOwner(wanted);
  const kinds: Resource['kind'][] = isFolder === undefined ? ['directory', 'file'] : [isFolder ? 'directory' : 'file'];
  return onceThere([...(entry.missing ?? []), ...missingAccounts(wanted), ...missing], {
    kind: 'change',
    ...unlessDenied(denial, { comment: entry.pending, changes }),
    creates: [...toMake.map(folderResource), ...kinds.map((kind) => ({ kind, name: path }))],
    alters: entry.alters ?? [{ path, becomes: 'unknown' }],
    async apply() {
      await withFolders(toMake, wanted, entry.make);
      return { result: true, comment: entry.done, changes };
    },
  });
}
