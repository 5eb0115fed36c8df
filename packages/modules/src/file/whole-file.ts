import type { Stats } from 'node:fs';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, either, flag, oneOf, oneOrMore, optional, text, type StoredData } from '@brine/functions';
import type { Arguments, Plan, PlanContext, Resource } from '@brine/functions';
import { absolutePath, fileAt } from '../host/paths';
import { replaceFile } from '../host/replace-file';
import { onceThere } from '../plans';
import { deniedCorrection, deniedEntry, deniedOwner, unlessDenied } from './access';
import { entryAhead, followLinksAhead } from './ahead';
import { backUp } from './backups';
import { dataOf, diffBetween, holdsContent, type Content } from './content';
import { findParents, folderResource, withFolders } from './folders';
import { octalMode, searchable } from './mode';
import { correctPermissions, findOwner, missingAccounts, ownerParameters, permissionChanges } from './permissions';
import type { Wanted } from './permissions';
import { checkNewFile, checksOf } from './safeguards';

/** What the states that own all of a file have in common. */
export const wholeFileParameters = {
  ...ownerParameters,
  mode: optional(either(octalMode, oneOf('keep')), "The file's mode, or keep for that of the source."),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
  dir_mode: optional(octalMode, "The mode of those folders. By default it is the file's, made searchable."),
  create: optional(flag, 'Whether to create the file if it does not exist.', true),
  follow_symlinks: optional(flag, 'Whether to manage what a link at the path leads to, or to replace the link.', true),
  backup: optional(text, "With minion or both, the old contents are kept in the minion's cache."),
  check_cmd: optional(
    oneOrMore(text),
    'A command that must succeed when given the path of a copy of the new file.',
    [],
  ),
  tmp_dir: optional(text, 'The folder for that copy.'),
  tmp_ext: optional(text, 'The extension for that copy.', ''),
  show_changes: optional(flag, 'Whether the return shows the diff.', true),
  show_diff: optional(flag, 'An older name for show_changes.', true),
  new_file_diff: optional(flag, 'Whether the return shows the contents of a new file.', false),
};

export type WholeFileArguments = Arguments<typeof wholeFileParameters> & { readonly name: string };

/** The file that a state manages, as it is and with the permissions that it should have. */
export interface Target {
  readonly path: string;
  readonly present: Stats | undefined;
  readonly wanted: Wanted;
}

interface Extras {
  /** What to report in place of the diff of the texts. */
  readonly diff?: Dict | undefined;
  /** Called once the content is no longer needed. */
  readonly release?: () => void;
}

/** Undefined when the file is missing and is to stay so. */
export async function findTarget(args: WholeFileArguments, context: PlanContext): Promise<Target | undefined> {
  if (args.name.endsWith('/')) throw new BrineError(`${args.name} names a folder, not a file`);
  let path = await absolutePath(args.name);
  let present = entryFor(path, context);
  if (present?.isSymbolicLink() && args.follow_symlinks)
    present = entryFor((path = followLinksAhead(path, context)), context);
  if (!present && !args.create) return undefined;
  if (present?.isDirectory()) throw new BrineError(`${args.name} is a folder`);
  const wanted = { mode: args.mode === 'keep' ? undefined : args.mode, ...(await findOwner(args, context)) };
  return { path, present, wanted };
}

/** New contents from an earlier state leave a file a file, so they matter only once contents are compared. */
function entryFor(path: string, context: PlanContext): Stats | undefined {
  return (context.foresight.contentsOf(path) && fileAt(path)) ?? entryAhead(path, context);
}

export function notToBeCreated(name: string): Plan {
  return alreadyRight(`File ${name} is not present and is not set for creation`);
}

export function planPermissions({ path, wanted }: Target, present: Stats, name: string): Plan {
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

/** The plan by which a file comes to hold `content`, and to have its permissions. */
export async function planWholeFile(
  target: Target,
  content: Content,
  args: WholeFileArguments,
  context: PlanContext,
  { diff, release }: Extras = {},
): Promise<Plan> {
  const { path, present, wanted } = target;
  if (present) context.foresight.relyOn(path);
  if (present && !present.isFile() && !present.isSymbolicLink())
    throw new BrineError(`${args.name} is not a regular file`);
  if (present?.isFile() && (await holdsContent(path, present, content))) {
    release?.();
    return planPermissions(target, present, args.name);
  }
  const data = await dataOf(content);
  const shown = (args.show_changes ? diff : undefined) ?? diffFor(target, data, args, context);
  const { toMake, missing, prediction } = foresee(target, shown, args);
  const folderMode = args.dir_mode ?? (wanted.mode === undefined ? undefined : searchable(wanted.mode));
  const backup = args.backup ?? context.opts.get('backup_mode');
  return onceThere(missing, {
    kind: 'change',
    ...prediction,
    alters: [{ path, becomes: data }],
    async apply() {
      try {
        await checkNewFile(data, wanted, args, context);
        if (present?.isFile() && (backup === 'minion' || backup === 'both')) await backUp(path, context);
        await withFolders(toMake, { ...wanted, mode: folderMode }, () => replaceFile(path, data, wanted));
      } finally {
        release?.();
      }
      return { result: true, comment: `File ${args.name} updated`, changes: prediction.changes };
    },
  });
}

/** What writing the file takes and what it does, as far as that can be told without its contents. */
export function foresee({ path, present, wanted }: Target, diff: string | Dict | null, args: WholeFileArguments) {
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
    alters: [{ path, becomes: 'unknown' } as const],
    expected,
  });
  return { toMake, missing: [...missingAccounts(wanted), ...missing], prediction };
}

function diffFor({ path, present }: Target, data: StoredData, args: WholeFileArguments, { opts }: PlanContext): string {
  if (!present && !args.new_file_diff) return 'New file';
  if (present?.isSymbolicLink()) return 'Replace symbolic link with a file';
  if (opts.get('obfuscate_templates') === true) return '<Obfuscated Template>';
  return args.show_changes && args.show_diff
    ? diffBetween(present ? { copyOf: path } : new Uint8Array(), data)
    : '<show_changes=False>';
}
