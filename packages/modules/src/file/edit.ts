import { readFileSync, type Stats } from 'node:fs';
import { BrineError, dict, type Awaitable, type Dict } from '@brine/core';
import { alreadyRight, type HostContext, type Outcome, type Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { SMALL_FILE } from '../host/hash';
import { absolutePath, entryAt, followLinks } from '../host/paths';
import { readBounded } from '../host/read';
import { replaceFile } from '../host/replace-file';
import { needs, onceThere } from '../plans';
import { deniedEntry, deniedOwner, unlessDenied } from './access';
import { bytesAhead, entryAhead, followLinksAhead } from './ahead';
import { diffBetween } from './content';
import { findParents, folderResource, withFolders } from './folders';
import { searchable } from './mode';
import { missingAccounts, permissionsOfEntry, type Wanted } from './permissions';
import { TextFile } from './text-file';

export interface EditedFile {
  /** An absolute path. If a link is there, what it leads to is edited. */
  readonly path: string;
  /** With `create`, a missing file counts as empty, and is made only if the edit puts something in it. */
  readonly ifMissing: 'create' | 'needs';
  /** With `needs`, what a dry run predicts while an earlier state is yet to make the file. By default an unknown diff. */
  readonly foreseen?: Dict;
  /** Whether missing folders are made. Otherwise they are needed. */
  readonly makedirs?: boolean;
  /** The owner and mode for a new file. Its new folders get the same, made searchable. One that exists keeps its own. */
  readonly permissions?: Wanted;
  /** An ending such as `.bak`, under which the old contents are kept beside the file. */
  readonly backup?: string | undefined;
}

/** What the file should hold. One of `lines` that holds a line break is refused, so a value cannot add an entry. */
type Contents = { readonly lines: readonly string[] } | { readonly text: string } | { readonly bytes: Buffer };

export type Revision = Contents & {
  /** What to report if that differs from what it holds. By default, the diff. */
  readonly changes?: Dict | undefined;
  /** What to say when nothing is due, in a dry run, and afterwards. */
  readonly comments?: { readonly right?: string; readonly pending?: string; readonly done?: string };
};

/** Works out a file's new contents from its present ones. It may throw a `BrineError`, and changes nothing. */
export type Reviser = (file: TextFile) => Awaitable<Revision>;

/** Plans an edit of one text file, which keeps its owner, its mode, and every byte of the lines that stay. */
export async function planEdit(edited: EditedFile, context: AnyContext, revise: Reviser): Promise<Plan> {
  const path = followLinksAhead(await absolutePath(edited.path), context);
  const coming = await bytesAhead(path, context);
  const present = coming ? entryAt(path) : entryAhead(path, context);
  const comment = `File ${edited.path} would be ${(coming ?? present) ? 'updated' : 'created'}`;
  if (!coming && !present && edited.ifMissing === 'needs')
    return needs([{ kind: 'file', name: path }], { comment, changes: edited.foreseen ?? dict({ diff: null }) });

  const file = new TextFile(coming ?? (await readContents(path, present)));
  const revision = await revise(file);
  const { comments } = revision;
  const bytes = bytesOf(revision, file);
  if (bytes.equals(file.bytes)) return alreadyRight(comments?.right ?? `File ${edited.path} is in the correct state`);

  const changes = revision.changes ?? dict({ diff: diffBetween(file.bytes, bytes) });
  const wanted: Wanted = present ? permissionsOfEntry(present) : { umask: context.umask, ...edited.permissions };
  const { toMake, missing } = findParents(path, edited.makedirs ?? false);
  const denial = deniedEntry(toMake[0] ?? path) ?? deniedOwner(wanted);
  return onceThere([...missingAccounts(wanted), ...missing], {
    kind: 'change',
    ...unlessDenied(denial, { comment: comments?.pending ?? comment, changes }),
    creates: [...toMake.map(folderResource), { kind: 'file', name: path }],
    alters: [{ path, becomes: bytes }],
    async apply() {
      if (present && edited.backup) await replaceFile(path + edited.backup, file.bytes, wanted);
      const mode = wanted.mode === undefined ? undefined : searchable(wanted.mode);
      await withFolders(toMake, { ...wanted, mode }, () =>
        replaceFile(path, bytes, wanted, { keepsAttributes: true, lastCheck: () => checkUnchanged(path, file) }),
      );
      return { result: true, comment: comments?.done ?? `File ${edited.path} updated`, changes };
    },
  });
}

/** The text of a file for a function that only looks. One that is missing is empty. */
export async function readTextFile(written: string): Promise<TextFile> {
  const path = followLinks(await absolutePath(written));
  return new TextFile(await readContents(path, entryAt(path)));
}

/** Carries out a plan for an execution function, to which a failure is an error. With nothing due, `changes` is empty. */
export async function applyNow(plan: Plan, { functions }: HostContext): Promise<Outcome> {
  if (plan.kind === 'right') return { result: true, comment: plan.comment, changes: dict() };
  const outcome = plan.kind === 'change' ? await plan.apply(functions) : undefined;
  if (!outcome?.result) throw new BrineError((outcome ?? plan).comment);
  return outcome;
}

function readContents(path: string, present: Stats | undefined): Awaitable<Buffer> {
  if (!present) return Buffer.alloc(0);
  if (!present.isFile())
    throw new BrineError(`${path} is ${present.isDirectory() ? 'a folder' : 'not a regular file'}`);
  return present.size <= SMALL_FILE ? readFileSync(path) : readBounded(path);
}

/** Another program, or a parallel state, may have made an edit of its own, which must not be lost. */
function checkUnchanged(path: string, { bytes }: TextFile): void {
  if (entryAt(path) ? readFileSync(path).equals(bytes) : bytes.length === 0) return;
  throw new BrineError(`${path} was changed by something else just now, and is left as that has it`);
}

function bytesOf(contents: Contents, file: TextFile): Buffer {
  if ('bytes' in contents) return contents.bytes;
  // In UTF-16 a newline is not one byte, so any edit by lines would garble the file.
  if (/^(\udcff\udcfe|\udcfe\udcff)/.test(file.raw)) throw new BrineError('a file in UTF-16 cannot be edited');
  return 'lines' in contents ? file.withLines(contents.lines) : file.withText(contents.text);
}
