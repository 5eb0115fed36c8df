import type { Stats } from 'node:fs';
import { dict, type Dict } from '@brine/core';
import { alreadyRight, cannot, defineState, type Plan, type PlanContext, type Resource } from '@brine/functions';
import { absolutePath, entryAt, fileAt, followLinks } from '../host/paths';
import { replaceFile, type StoredData } from '../host/replace-file';
import { needs, onceThere } from '../plans';
import { deniedCorrection, deniedEntry, deniedOwner, unlessDenied } from './access';
import { dataOf, diffAgainst, holdsContent } from './content';
import { findParents, folderResource, withFolders } from './folders';
import { candidatesOf, contentOf, givesContent } from './managed-content';
import { managedParameters, REFUSED_BY_MANAGED, type ManagedArguments } from './managed-parameters';
import { searchable } from './mode';
import { correctPermissions, findOwner, missingAccounts, permissionChanges, type Wanted } from './permissions';
import { backUp, checkNewFile, checksOf } from './safeguards';
import { findSource, localSourcePath, missingSource, type Source } from './source';

/** The file that a state manages, as it is and with the permissions that it should have. */
interface Target {
  readonly path: string;
  readonly present: Stats | undefined;
  readonly wanted: Wanted;
}

export const managed = defineState({
  name: 'file.managed',
  summary: 'Keeps a file at the given contents, owner and mode.',
  parameters: managedParameters,
  refuses: REFUSED_BY_MANAGED,
  async plan(args, context) {
    const hasContent = givesContent(args);
    if (!args.template || candidatesOf(args).length === 0) for (const key of args.others.keys()) context.passOver(key);
    if (args.name.endsWith('/')) return cannot(`${args.name} names a folder, not a file`);
    let path = await absolutePath(args.name);
    let present = entryAt(path);
    if (present?.isSymbolicLink() && args.follow_symlinks) present = entryAt((path = followLinks(path)));
    if (!present && !args.create) return alreadyRight(`File ${args.name} is not present and is not set for creation`);
    if (present?.isDirectory()) return cannot(`${args.name} is a folder`);

    const wanted = { mode: args.mode === 'keep' ? undefined : args.mode, ...(await findOwner(args, context)) };
    const target = { path, present, wanted };
    if (present && !(hasContent && args.replace)) return planPermissions(target, present, args);
    if (present && !present.isFile() && !present.isSymbolicLink()) return cannot(`${args.name} is not a regular file`);
    return planContent(target, args, context);
  },
});

async function planContent(target: Target, args: ManagedArguments, context: PlanContext): Promise<Plan> {
  const { path, present } = target;
  const { saltenv } = context;
  const { name, source_hash, source_hash_name, skip_verify, verify_ssl } = args;
  const options = { saltenv, name, source_hash, source_hash_name, skip_verify, verify_ssl };
  const candidates = candidatesOf(args);
  const source = await findSource(candidates, options, context);
  if (!source && candidates.length > 0) return planWithoutSource(target, args, saltenv);

  const sourced = args.mode === 'keep' ? { ...target, wanted: { ...target.wanted, mode: source?.mode } } : target;
  const content = await contentOf(args, source, context);
  if (present?.isFile() && (await holdsContent(path, present, content))) {
    release(source, args);
    return planPermissions(sourced, present, args);
  }
  return planWrite(sourced, { data: await dataOf(content), source }, args, context);
}

/** A source on this host may be one that an earlier state is about to make. */
function planWithoutSource(target: Target, args: ManagedArguments, saltenv: string): Plan {
  const candidates = candidatesOf(args);
  const { message } = missingSource(candidates, saltenv);
  const local = candidates.map(({ address }) => localSourcePath(address)).find((path) => path !== undefined);
  if (local === undefined) return cannot(message);
  const { missing, prediction } = foresee(target, target.present ? null : 'New file', args);
  return { ...needs([{ kind: 'file', name: local }, ...missing], prediction), comment: message };
}

function planPermissions({ path, wanted }: Target, present: Stats, { name }: ManagedArguments): Plan {
  const changes = permissionChanges(present, wanted);
  if (changes.size === 0) return alreadyRight(`File ${name} is in the correct state`);
  return onceThere(missingAccounts(wanted), {
    kind: 'change',
    ...unlessDenied(deniedCorrection(path, present, wanted), { comment: `File ${name} would be updated`, changes }),
    apply() {
      correctPermissions(path, present, wanted);
      return { result: true, comment: `File ${name} updated`, changes };
    },
  });
}

function planWrite(
  target: Target,
  { data, source }: { data: StoredData; source: Source | undefined },
  args: ManagedArguments,
  context: PlanContext,
): Plan {
  const { path, present, wanted } = target;
  const { toMake, missing, prediction } = foresee(target, diffFor(target, data, args, context), args);
  const folderMode = args.dir_mode ?? (wanted.mode === undefined ? undefined : searchable(wanted.mode));
  const backup = args.backup ?? context.opts.get('backup_mode');
  return onceThere(missing, {
    kind: 'change',
    ...prediction,
    async apply() {
      try {
        await checkNewFile(data, wanted, args, context);
        if (present?.isFile() && (backup === 'minion' || backup === 'both')) await backUp(path, context);
        await withFolders(toMake, { ...wanted, mode: folderMode }, () => replaceFile(path, data, wanted));
      } finally {
        release(source, args);
      }
      return { result: true, comment: `File ${args.name} updated`, changes: prediction.changes };
    },
  });
}

/** What writing the file takes and what it does, as far as that can be told without its contents. */
function foresee({ path, present, wanted }: Target, diff: string | null, args: ManagedArguments) {
  const { toMake, missing } = findParents(path, args.makedirs);
  // A file that replaces a link takes after what the link led to.
  const model = present?.isSymbolicLink() ? fileAt(path) : present;
  const changes: Dict = new Map([...dict({ diff }), ...permissionChanges(model, wanted)]);
  const creates: Resource[] = [...toMake.map(folderResource), { kind: 'file', name: path }];
  const comment = `File ${args.name} would be ${present ? 'updated' : 'created'}`;
  const expected = checksOf(args).length > 0 ? null : true;
  const prediction = unlessDenied(deniedEntry(toMake[0] ?? path) ?? deniedOwner(wanted), {
    comment,
    changes,
    creates,
    expected,
  });
  return { toMake, missing: [...missingAccounts(wanted), ...missing], prediction };
}

function diffFor({ path, present }: Target, data: StoredData, args: ManagedArguments, { opts }: PlanContext): string {
  if (!present && !args.new_file_diff) return 'New file';
  if (present?.isSymbolicLink()) return 'Replace symbolic link with a file';
  if (opts.get('obfuscate_templates') === true) return '<Obfuscated Template>';
  return args.show_changes && args.show_diff ? diffAgainst(present && path, data) : '<show_changes=False>';
}

function release(source: Source | undefined, { keep_source }: ManagedArguments): void {
  if (!keep_source) source?.discard?.();
}
