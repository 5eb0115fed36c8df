import { symlinkSync, type Stats } from 'node:fs';
import { link, rename, rmdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { BrineError, dict, errorCode } from '@brine/core';
import { defineHost, flag, optional, required, text, type HostFunction } from '@brine/functions';
import { absolutePath, entryAt, followLinks, targetAt } from '../host/paths';
import { planRemoval } from './absent';
import { copyTree, mergeTree, moveTree } from './copy-tree';
import { applyNow } from './edit';
import { permissionsOfEntry } from './permissions';
import { checkApart, replaceEntry } from './place';
import { leadsTo } from './symlink';

const path = required(text, 'The path.');
const ends = { src: required(text, 'The present path.'), dst: required(text, 'The new path.') };

async function existing(written: string): Promise<{ location: string; stats: Stats }> {
  const location = await absolutePath(written);
  const stats = entryAt(location);
  if (!stats) throw new BrineError(`No such file or directory '${written}'`);
  return { location, stats };
}

export const filePathFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'file.remove',
    summary: 'Removes a file, a link, or a folder with all that is in it. Returns False if there is none.',
    parameters: { path, force: optional(flag, 'Has no effect, as in Salt outside Windows.', false) },
    run: async (args, context) => (await applyNow(await planRemoval(args.path, context), context)).changes.size > 0,
  }),
  defineHost({
    name: 'file.rmdir',
    summary: 'Removes a folder. Returns False if it is not empty.',
    parameters: { path },
    refuses: ['recurse', 'verbose', 'older_than'],
    async run(args) {
      try {
        await rmdir(await absolutePath(args.path));
        return true;
      } catch (error) {
        if (errorCode(error) === 'ENOTEMPTY') return false;
        throw error;
      }
    },
  }),
  defineHost({
    name: 'file.copy',
    summary: 'Copies a file or folder, with its owner, mode and times.',
    parameters: {
      ...ends,
      recurse: optional(flag, 'Whether folders may be copied. What one holds is added to the new one.', false),
      remove_existing: optional(flag, 'Whether a folder at the new path is replaced, not added to.', false),
    },
    async run({ src, dst, recurse, remove_existing }, { signal }) {
      const { location: from, stats } = await existing(followLinks(await absolutePath(src)));
      const to = followLinks(await absolutePath(dst));
      const isOntoFolder = entryAt(to)?.isDirectory() === true;
      if (isOntoFolder && !stats.isDirectory()) throw new BrineError(`${dst} is a folder; give the path of the copy`);
      if (stats.isDirectory() && !recurse) throw new BrineError(`${src} is a folder, which needs recurse=True`);
      if (entryAt(to) && !isOntoFolder && (stats.isDirectory() || !entryAt(to)?.isFile()))
        throw new BrineError(`${dst} is in the way, and is not of the same kind as ${src}`);
      checkApart(from, to);
      await (remove_existing ? copyTree(from, to, permissionsOfEntry, signal) : mergeTree(from, to, signal));
      return true;
    },
  }),
  defineHost({
    name: 'file.move',
    summary: 'Moves a file, link or folder, also to another file system. A folder at the new path receives it.',
    parameters: { ...ends, disallow_copy_and_unlink: optional(flag, 'Whether only to rename.', false) },
    async run({ src, dst, disallow_copy_and_unlink }, { signal }) {
      const { location: from, stats } = await existing(src);
      const named = await absolutePath(dst);
      if (disallow_copy_and_unlink) return rename(from, named).then(() => true);
      const to = targetAt(named)?.isDirectory() ? join(named, basename(from)) : named;
      if (entryAt(to) && (to !== named || stats.isDirectory())) throw new BrineError(`${to} already exists`);
      checkApart(from, to);
      await moveTree(from, to, signal);
      return dict({ result: true, comment: `'${src}' moved to '${dst}'` });
    },
  }),
  defineHost({
    name: 'file.rename',
    summary: 'Gives a file, link or folder another path on its file system.',
    parameters: ends,
    run: async ({ src, dst }) => rename(await absolutePath(src), await absolutePath(dst)).then(() => true),
  }),
  defineHost({
    name: 'file.link',
    summary: 'Makes a hard link.',
    parameters: { src: ends.src, path: ends.dst },
    run: async (args) => link(await absolutePath(args.src), await absolutePath(args.path)).then(() => true),
  }),
  defineHost({
    name: 'file.symlink',
    summary: 'Makes a symbolic link.',
    parameters: {
      src: required(text, 'What it leads to.'),
      path,
      force: optional(flag, 'Whether to replace a file or another link, which is done in one step.', false),
      atomic: optional(flag, 'Another name for force.', false),
    },
    async run(args) {
      const location = await absolutePath(args.path);
      const present = entryAt(location);
      if (present?.isSymbolicLink() && leadsTo(location, args.src)) return true;
      if (present?.isDirectory()) throw new BrineError(`${args.path} is a folder`);
      if (present && !args.force && !args.atomic) throw new BrineError(`${args.path} exists; force=True replaces it`);
      await replaceEntry(location, (draft) => symlinkSync(args.src, draft));
      return true;
    },
  }),
];
