import { dirname } from 'node:path';
import { BrineError } from '@brine/core';
import { defineHost, optional, required, text, type HostContext, type HostFunction } from '@brine/functions';
import { absolutePath, entryAt, followLinks, targetAt } from '../host/paths';
import { describeAbsences } from '../plans';
import { findParents, withFolders } from './folders';
import { modeText, octalMode } from './mode';
import { correctPermissions, findOwner, missingAccounts, ownerParameters, type Wanted } from './permissions';

const path = required(text, 'The path.');
const { user, group } = ownerParameters;
const folderParameters = { user, group, mode: optional(octalMode, 'The mode of each new folder.') };

type Asked = Pick<Wanted, 'user' | 'group' | 'mode'>;

async function resolveAccounts(asked: Asked, context: HostContext): Promise<Wanted> {
  const wanted = { ...(await findOwner(asked, context)), mode: asked.mode };
  const missing = missingAccounts(wanted);
  if (missing.length > 0) throw new BrineError(describeAbsences(missing));
  return wanted;
}

async function correct(args: Asked & { path: string }, context: HostContext, followsLinks = true): Promise<null> {
  const named = await absolutePath(args.path);
  const location = followsLinks && targetAt(named) ? followLinks(named) : named;
  const present = args.mode === undefined ? entryAt(location) : targetAt(location);
  if (!present) throw new BrineError(`File not found: ${args.path}`);
  correctPermissions(location, present, await resolveAccounts(args, context));
  return null;
}

/** False if the folder is there already. */
async function makeFolders(folder: string, asked: Asked, context: HostContext): Promise<boolean> {
  if (targetAt(folder)?.isDirectory()) return false;
  await withFolders([...findParents(folder, true).toMake, folder], await resolveAccounts(asked, context));
  return true;
}

export const filePermissionFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'file.mkdir',
    summary: 'Makes a folder, and those above it that are missing.',
    parameters: { dir_path: path, ...folderParameters },
    run: async (args, context) => makeFolders(await absolutePath(args.dir_path), args, context).then(() => true),
  }),
  defineHost({
    name: 'file.makedirs',
    summary: 'Makes the folders above a path. If it ends in a slash, its last part is one of them.',
    parameters: { path, ...folderParameters },
    async run(args, context) {
      const named = await absolutePath(args.path);
      const folder = args.path.endsWith('/') ? named : dirname(named);
      return (await makeFolders(folder, args, context)) ? null : `Directory '${folder}' already exists`;
    },
  }),
  defineHost({
    name: 'file.chown',
    summary: 'Sets the owner and group of what a path leads to.',
    parameters: { path, user, group },
    run: (args, context) => correct(args, context),
  }),
  defineHost({
    name: 'file.lchown',
    summary: 'Sets the owner and group of a path, without following a link.',
    parameters: { path, user, group },
    run: (args, context) => correct(args, context, false),
  }),
  defineHost({
    name: 'file.chgrp',
    summary: 'Sets the group of what a path leads to.',
    parameters: { path, group: required(text, group.description) },
    run: (args, context) => correct(args, context),
  }),
  defineHost({
    name: 'file.set_mode',
    summary: 'Sets the mode of what a path leads to, and returns it.',
    parameters: { path, mode: required(octalMode, 'The mode.') },
    run: (args, context) => correct(args, context).then(() => modeText(args.mode)),
  }),
];
