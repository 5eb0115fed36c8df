import type { Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { dict } from '@brine/core';
import { alreadyRight, defineState, flag, optional, required, text } from '@brine/functions';
import { absolutePath, entryAt, followLinks, targetAt } from '../host/paths';
import { modeOf } from '../host/replace-file';
import { deniedEntry } from './access';
import { entryAhead, removalOf } from './ahead';
import { copyTree, isCopyOf, moveTree, type PermissionsOfCopy } from './copy-tree';
import { planEntry } from './entry-plan';
import { octalMode, searchable } from './mode';
import { findFullOwner, ownerParameters, permissionChanges, permissionsOfEntry } from './permissions';
import type { Held, Wanted } from './permissions';
import { checkApart } from './place';

const SET_ID_BITS = 0o6000;

const parameters = {
  name: required(text, 'The new path.'),
  source: required(text, 'The path of a file or folder on the minion.'),
  force: optional(flag, 'Whether to replace what is at the new path.', false),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
};

export const copy = defineState({
  name: 'file.copy',
  summary: 'Copies a file or folder of the minion, unless something is at the new path.',
  parameters: {
    ...parameters,
    preserve: optional(flag, "Whether the copy has the source's owner and mode, whatever else is given.", false),
    ...ownerParameters,
    mode: optional(octalMode, "The copy's mode. By default it is the source's."),
    dir_mode: optional(octalMode, "The mode of new folders above it. By default it is the copy's, made searchable."),
    subdir: optional(flag, 'Whether to put the copy inside a folder that is at the new path.', false),
  },
  async plan(args, context) {
    const [named, given] = [await absolutePath(args.name), await absolutePath(args.source)];
    const path = args.subdir && targetAt(named)?.isDirectory() ? join(named, basename(given)) : named;
    const source = followLinks(given);
    const [original, present] = [
      context.foresight.isRemoved(source) ? undefined : entryAt(source),
      entryAhead(path, context),
    ];
    if (original && present && !args.force) return leftAlone(path);
    checkApart(source, path);
    if (present) context.foresight.relyOn(source);

    const wanted: Wanted = args.preserve
      ? { ...(original && permissionsOfEntry(original)) }
      : { ...(await findFullOwner(args, context)), mode: args.mode };
    const permissionsOf = args.preserve ? permissionsOfEntry : handedOver(wanted);
    if (original && present && (await isCopyOf(source, path, permissionsOf, context.signal)))
      return alreadyRight(`${path} is a copy of ${given}`);

    const mode = wanted.mode ?? (original && modeOf(original));
    const corrections = args.preserve ? [] : permissionChanges(asCopied(original), wanted);
    return planEntry({
      path,
      isFolder: original?.isDirectory(),
      makedirs: args.makedirs,
      wanted: { ...wanted, mode: args.dir_mode ?? (mode === undefined ? undefined : searchable(mode)) },
      missing: original ? [] : [{ kind: 'path', name: given }],
      changes: new Map([[path === named ? args.name : path, args.source], ...corrections]),
      pending: `${given} would be copied to ${path}`,
      done: `Copied "${given}" to "${path}"`,
      make: () => copyTree(source, path, permissionsOf, context.signal),
    });
  },
});

export const rename = defineState({
  name: 'file.rename',
  summary: 'Moves a file, link or folder, unless it is gone or something is at the new path.',
  parameters,
  async plan(args, context) {
    const { signal, umask } = context;
    const [path, source] = [await absolutePath(args.name), await absolutePath(args.source)];
    if (!entryAhead(source, context))
      return alreadyRight(`Source file "${source}" has already been moved out of place`);
    if (entryAhead(path, context) && !args.force) return leftAlone(path);
    checkApart(source, path);
    checkApart(followLinks(source), path);
    return planEntry({
      path,
      isFolder: targetAt(source)?.isDirectory(),
      makedirs: args.makedirs,
      wanted: { umask },
      denial: deniedEntry(source),
      alters: [removalOf({ path: source }), { path, becomes: 'unknown' }],
      changes: dict().set(args.name, args.source),
      pending: `${source} would be moved to ${path}`,
      done: `Moved "${source}" to "${path}"`,
      make: () => moveTree(source, path, signal),
    });
  },
});

function leftAlone(path: string) {
  return alreadyRight(`The target file "${path}" exists and will not be overwritten`);
}

/** A program that runs as its owner does not come to run as another, unless the state gives that mode. */
function handedOver({ uid, gid, mode }: Wanted): PermissionsOfCopy {
  return (original, isTop) => {
    const keepsBits = original.isDirectory() || (original.uid === uid && original.gid === gid);
    return { uid, gid, mode: (isTop ? mode : undefined) ?? modeOf(original) & ~(keepsBits ? 0 : SET_ID_BITS) };
  };
}

/** Salt reports the owner and mode where they differ from those of a plain copy. */
function asCopied(original: Stats | undefined): Held {
  const [uid = 0, gid = 0] = [process.geteuid?.(), process.getegid?.()];
  return { uid, gid, mode: original?.mode ?? 0, isSymbolicLink: () => false };
}
