import type { Stats } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { BrineError, dict, type Dict } from '@brine/core';
import { defineState, type Plan, type Resource } from '@brine/functions';
import { absolutePath, entryAt, targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { deniedEntry, deniedOwner, unlessDenied } from './access';
import { entryAhead } from './ahead';
import { checkRecursion, planExisting } from './directory-contents';
import { directoryParameters, type DirectoryArguments } from './directory-parameters';
import { findParents, folderResource, withFolders } from './folders';
import { findOwner, missingAccounts, WINDOWS_PERMISSIONS, type Wanted } from './permissions';

/** How a file or link makes way for the folder. */
interface Clearing {
  readonly changes: Dict;
  readonly missing: readonly Resource[];
  readonly apply: () => Promise<void>;
}

export const directory = defineState({
  name: 'file.directory',
  summary: 'Keeps a folder in existence, with the given owner and mode.',
  parameters: directoryParameters,
  refuses: WINDOWS_PERMISSIONS,
  async plan(args, context) {
    const path = await absolutePath(args.name);
    const wanted = { mode: args.dir_mode ?? args.mode, ...(await findOwner(args, context)) };
    checkRecursion(args, wanted);
    const stats = entryAhead(path, context);
    if (!stats) return planNew(path, wanted, args);
    const linkWillDo = args.allow_symlink && !args.force;
    if (stats.isDirectory() || (linkWillDo && targetAt(path)?.isDirectory()))
      return planExisting({ path, stats }, wanted, args, context);
    return planNew(path, wanted, args, await planClearing(path, stats, args));
  },
});

function planNew(path: string, wanted: Wanted, { name, makedirs }: DirectoryArguments, clearing?: Clearing): Plan {
  const parents = findParents(path, makedirs);
  const folders = [...parents.toMake, path];
  const changes = new Map(clearing?.changes).set(path, dict({ directory: 'new' }));
  const denial = deniedEntry(parents.toMake[0] ?? path) ?? deniedOwner(wanted);
  return onceThere([...missingAccounts(wanted), ...parents.missing, ...(clearing?.missing ?? [])], {
    kind: 'change',
    ...unlessDenied(denial, { comment: `Directory ${name} would be created`, changes }),
    creates: folders.map(folderResource),
    alters: clearing ? [{ path, becomes: 'unknown' }] : [],
    async apply() {
      await clearing?.apply();
      await withFolders(folders, wanted);
      return { result: true, comment: `Directory ${name} created`, changes };
    },
  });
}

async function planClearing(
  path: string,
  present: Stats,
  { backupname, force }: DirectoryArguments,
): Promise<Clearing> {
  const kind = present.isSymbolicLink() ? 'Symlink' : 'File';
  if (backupname === undefined) {
    if (!force)
      throw new BrineError(`${path} is a ${kind.toLowerCase()}; force removes it, and backupname moves it aside`);
    return { changes: dict({ forced: `${kind} was forcibly replaced` }), missing: [], apply: () => rm(path) };
  }
  const backup = await absolutePath(backupname);
  if (`${path}/`.startsWith(backup === '/' ? backup : `${backup}/`))
    throw new BrineError(`the backupname ${backup} holds the very file that is to be kept`);
  const older = entryAt(backup);
  if (older && !force) throw new BrineError(`something is already at the backupname ${backup}; force replaces it`);
  return {
    changes: dict({ forced: older && `${backup} was forcibly replaced`, backup }),
    missing: findParents(backup, false).missing,
    async apply() {
      if (older?.isDirectory()) await rm(backup, { recursive: true });
      await rename(path, backup);
    },
  };
}
