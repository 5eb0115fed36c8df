import { lstatSync, readlinkSync, symlinkSync, type Stats } from 'node:fs';
import { dirname, join, normalize, resolve } from 'node:path';
import { BrineError, dict } from '@brine/core';
import { alreadyRight, defineState, flag, optional, required, text, type Arguments, type Plan } from '@brine/functions';
import { absolutePath, entryAt, followLinks, targetAt } from '../host/paths';
import { onceThere } from '../plans';
import { deniedCorrection, unlessDenied } from './access';
import { entryAhead } from './ahead';
import { moveTree } from './copy-tree';
import { planEntry } from './entry-plan';
import { findParents } from './folders';
import { octalMode } from './mode';
import { correctPermissions, findFullOwner, findOwner, missingAccounts, ownerParameters } from './permissions';
import { permissionChanges, WINDOWS_PERMISSIONS, type Wanted } from './permissions';
import { checkApart, isWithin, replaceEntry } from './place';

const parameters = {
  name: required(text, 'The path of the link.'),
  target: required(text, 'What it leads to. That need not exist.'),
  force: optional(flag, 'Whether to remove a file or folder that is in the way, or at the backupname.', false),
  backupname: optional(text, 'Where to move a file or folder that is in the way: a path, or a name beside it.'),
  makedirs: optional(flag, 'Whether to make missing folders.', false),
  ...ownerParameters,
  mode: optional(octalMode, 'The mode of those folders. A link has none of its own.'),
  atomic: optional(flag, 'Whether to replace a file that is in the way. A link is always replaced in one step.', false),
  inherit_user_and_group: optional(flag, "Whether a link keeps an owner that is not given, not the minion's.", false),
  follow_symlinks: optional(flag, 'Has no effect, since a link at the path is never followed.', true),
};

type Link = Arguments<typeof parameters>;

export const symlink = defineState({
  name: 'file.symlink',
  summary: 'Keeps a symbolic link at the given target and owner.',
  parameters,
  refuses: ['disallow_copy_and_unlink', ...WINDOWS_PERMISSIONS],
  async plan(args, context) {
    const { name, target } = args;
    if (target === '') throw new BrineError('the target is empty');
    const path = await absolutePath(name);
    const present = entryAhead(path, context);
    const inherited = args.inherit_user_and_group && present?.isSymbolicLink() ? present : undefined;
    const owner = await (inherited ? findOwner : findFullOwner)(args, context);
    if (present?.isSymbolicLink() && leadsTo(path, target)) return planOwner(path, present, owner, args);

    const destination = resolve(dirname(path), target);
    const backup = present && !present.isSymbolicLink() ? await makeWay(path, present, destination, args) : undefined;
    const { uid = inherited?.uid, gid = inherited?.gid } = owner;
    return planEntry({
      path,
      isFolder: targetAt(destination)?.isDirectory(),
      makedirs: args.makedirs,
      wanted: { ...owner, mode: args.mode },
      missing: backup === undefined ? [] : findParents(backup, false).missing,
      changes: dict({ new: name }),
      pending: `Symlink ${name} -> ${target} would be created`,
      done: `Created new symlink ${name} -> ${target}`,
      make: () =>
        replaceEntry(path, async (draft) => {
          symlinkSync(target, draft);
          correctPermissions(draft, lstatSync(draft), { uid, gid });
          if (backup !== undefined) await moveTree(path, backup, context.signal);
        }),
    });
  },
});

export function leadsTo(link: string, target: string): boolean {
  return normalize(`${readlinkSync(link)}/`) === normalize(`${target}/`);
}

function planOwner(path: string, present: Stats, owner: Wanted, { name }: Link): Plan {
  if (permissionChanges(present, owner).size === 0) return alreadyRight(`Symlink ${name} is present`);
  const ownership = `${owner.user ?? present.uid}:${owner.group ?? present.gid}`;
  const changes = dict({ ownership });
  const comment = `Symlink ${name} would be given to ${ownership}`;
  return onceThere(missingAccounts(owner), {
    kind: 'change',
    ...unlessDenied(deniedCorrection(path, present, owner), { comment, changes }),
    apply() {
      correctPermissions(path, present, owner);
      return { result: true, comment: `Set ownership of symlink ${name} to ${ownership}`, changes };
    },
  });
}

/** Checks that what is at `path` may go, and tells where to, unless it is to be removed. */
async function makeWay(path: string, present: Stats, destination: string, args: Link): Promise<string | undefined> {
  const { backupname = '', force, atomic } = args;
  const kind = present.isDirectory() ? 'folder' : 'file';
  if (isWithin(followLinks(destination), path))
    throw new BrineError(`the link would take the place of its own target, ${destination}`);
  if (backupname === '') {
    if (force || (atomic && kind === 'file')) return undefined;
    throw new BrineError(`${path} is a ${kind}; force removes it, and backupname moves it aside`);
  }
  const backup = await absolutePath(backupname.includes('/') ? backupname : join(dirname(path), backupname));
  checkApart(path, backup);
  if (entryAt(backup) && !force)
    throw new BrineError(`something is already at the backupname ${backup}; force replaces it`);
  return backup;
}
