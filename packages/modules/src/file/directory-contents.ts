import { realpathSync, rmdirSync, unlinkSync, type Stats } from 'node:fs';
import { BrineError, describeError, dict, type Dict } from '@brine/core';
import { alreadyRight, type Outcome, type Plan, type PlanContext } from '@brine/functions';
import { targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { removalOf } from './ahead';
import { findStrays } from './clean';
import type { DirectoryArguments } from './directory-parameters';
import { correctPermissions, missingAccounts, permissionChanges, type Wanted } from './permissions';
import { descendantsOf, isStillThere, visitEach, type Descendant } from './walk';

type Entry = Omit<Descendant, 'depth'>;

interface Correction extends Entry {
  readonly wanted: Wanted;
  readonly changes: Dict;
}

interface Work {
  readonly corrections: Correction[];
  /** What a folder holds comes before the folder. */
  readonly strays: Entry[];
}

export function checkRecursion({ recurse, clean, max_depth }: DirectoryArguments, wanted: Wanted): void {
  if (clean && max_depth !== undefined) throw new BrineError('clean and max_depth cannot both be given');
  if (recurse.includes('ignore_files') && recurse.includes('ignore_dirs'))
    throw new BrineError('recurse cannot hold both ignore_files and ignore_dirs');
  for (const part of ['user', 'group'] as const)
    if (recurse.includes(part) && wanted[part] === undefined)
      throw new BrineError(`recurse holds ${part}, but no ${part} is given`);
}

/** The plan for a folder that exists: its permissions, those of what is in it, and what has to go. */
export async function planExisting(
  { path, stats }: { path: string; stats: Stats },
  wanted: Wanted,
  args: DirectoryArguments,
  context: PlanContext,
): Promise<Plan> {
  const { name, recurse, clean, exclude_pat, max_depth } = args;
  const below = clean || recurse.length > 0 ? await descendantsOf(path, context.signal, max_depth) : [];
  const strays = clean ? await findStrays(path, below, exclude_pat, context) : new Set<Descendant>();
  const corrections = [
    args.children_only ? undefined : correctionOf({ path, location: Buffer.from(path), stats }, wanted, args),
    ...below.map((entry) => (strays.has(entry) ? undefined : correctionBelow(entry, wanted, args))),
  ].filter((correction) => correction !== undefined);
  const work = { corrections, strays: [...strays].reverse() };
  const changes = changesOf(work, args);
  if (changes.size === 0) return alreadyRight(`Directory ${name} is in the correct state`);
  const comment = `Directory ${name} would be updated`;
  return onceThere(missingAccounts(wanted), {
    kind: 'change',
    comment,
    changes,
    alters: work.strays.map(removalOf),
    apply: () => carryOut(work, args, context),
  });
}

function correctionBelow(entry: Descendant, wanted: Wanted, args: DirectoryArguments): Correction | undefined {
  const { recurse, file_mode, max_depth = Infinity } = args;
  const isFolder = (entry.stats.isSymbolicLink() ? targetAt(entry.location) : entry.stats)?.isDirectory();
  if (recurse.includes(isFolder ? 'ignore_dirs' : 'ignore_files')) return undefined;
  if (isFolder && entry.depth >= max_depth) return undefined;
  const inherited = {
    ...(recurse.includes('user') && { user: wanted.user, uid: wanted.uid }),
    ...(recurse.includes('group') && { group: wanted.group, gid: wanted.gid }),
    ...(recurse.includes('mode') && { mode: isFolder ? wanted.mode : (file_mode ?? wanted.mode) }),
  };
  return correctionOf(entry, inherited, args);
}

function correctionOf(entry: Entry, wanted: Wanted, { follow_symlinks }: DirectoryArguments): Correction | undefined {
  const follows = follow_symlinks && entry.stats.isSymbolicLink();
  const stats = follows ? targetAt(entry.location) : entry.stats;
  if (!stats) return undefined;
  const location = follows ? realpathSync.native(entry.location, 'buffer') : entry.location;
  const changes = permissionChanges(stats, wanted);
  return changes.size > 0 ? { path: entry.path, location, stats, wanted, changes } : undefined;
}

function changesOf({ corrections, strays }: Work, { recurse }: DirectoryArguments): Dict {
  const isSilenced = recurse.includes('silent') && corrections.length > 0;
  const changes: Dict = isSilenced
    ? dict({ recursion: 'Changes silenced' })
    : new Map(corrections.map(({ path, changes: own }) => [path, own]));
  return strays.length > 0 ? changes.set('removed', strays.map(({ path }) => path).sort()) : changes;
}

async function carryOut(work: Work, args: DirectoryArguments, { signal }: PlanContext): Promise<Outcome> {
  const done: Work = { corrections: [], strays: [] };
  try {
    await visitEach(work.corrections, signal, (correction) => {
      if (!isStillThere(correction)) return;
      correctPermissions(correction.location, correction.stats, correction.wanted);
      done.corrections.push(correction);
    });
    await visitEach(work.strays, signal, (stray) => {
      if (!isStillThere(stray)) return;
      (stray.stats.isDirectory() ? rmdirSync : unlinkSync)(stray.location);
      done.strays.push(stray);
    });
    return { result: true, comment: `Directory ${args.name} updated`, changes: changesOf(done, args) };
  } catch (error) {
    const comment = `Directory ${args.name} could not be fully updated: ${describeError(error)}`;
    return { result: false, comment, changes: changesOf(done, args) };
  }
}
