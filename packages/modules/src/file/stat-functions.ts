import { readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename } from 'node:path';
import { BrineError, compileGlob, dict, float, type Dict } from '@brine/core';
import { defineQuery, flag, integer, oneOf, optional, required, text, type HostFunction } from '@brine/functions';
import { Accounts } from '../host/accounts';
import { HASH_TYPES, hashFile } from '../host/hash';
import { absolutePath, entryAt, expandHome, targetAt } from '../host/paths';
import { modeOf } from '../host/replace-file';
import { modeText } from './mode';
import { descendantsOf } from './walk';

const path = required(text, 'The path.');
const follow_symlinks = optional(flag, 'Whether to describe what a link leads to, or the link.', true);

function typeOf(stats: Stats): string {
  if (stats.isDirectory()) return 'dir';
  if (stats.isSymbolicLink()) return 'link';
  if (stats.isCharacterDevice()) return 'char';
  if (stats.isBlockDevice()) return 'block';
  if (stats.isFIFO()) return 'pipe';
  return stats.isSocket() ? 'socket' : 'file';
}

async function describe(written: string, followsLinks: boolean): Promise<Dict> {
  const location = await expandHome(written);
  const target = targetAt(location);
  const stats = (followsLinks ? target : undefined) ?? entryAt(location);
  if (!stats) throw new BrineError(`Path not found: ${location}`);
  const accounts = new Accounts();
  return dict({
    inode: stats.ino,
    uid: stats.uid,
    gid: stats.gid,
    group: (await accounts.group(stats.gid))?.name ?? stats.gid,
    user: (await accounts.user(stats.uid))?.name ?? stats.uid,
    atime: float(stats.atimeMs / 1000),
    mtime: float(stats.mtimeMs / 1000),
    ctime: float(stats.ctimeMs / 1000),
    size: stats.size,
    mode: modeText(modeOf(stats)),
    type: typeOf(stats),
    target: target ? realpathSync(location) : location,
  });
}

async function hashOfFile(written: string, type: (typeof HASH_TYPES)[number]): Promise<string> {
  const location = await expandHome(written);
  if (!targetAt(location)?.isFile()) throw new BrineError(`${location} is not a file`);
  return hashFile(location, type);
}

function defineField(field: string, summary: string): HostFunction {
  return defineQuery({
    name: `file.get_${field}`,
    summary,
    parameters: { path, follow_symlinks },
    run: async (args) => (await describe(args.path, args.follow_symlinks)).get(field) ?? null,
  });
}

export const fileStatFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'file.file_exists',
    summary: 'Tells whether a path leads to a regular file.',
    parameters: { path },
    run: async (args) => targetAt(await expandHome(args.path))?.isFile() ?? false,
  }),
  defineQuery({
    name: 'file.directory_exists',
    summary: 'Tells whether a path leads to a folder.',
    parameters: { path },
    run: async (args) => targetAt(await expandHome(args.path))?.isDirectory() ?? false,
  }),
  defineQuery({
    name: 'file.readdir',
    summary: 'Lists the names in a folder, after . and .. as in Salt.',
    parameters: { path },
    async run(args) {
      const folder = await absolutePath(args.path);
      if (!targetAt(folder)?.isDirectory()) throw new BrineError(`${folder} is not a folder`);
      return ['.', '..', ...readdirSync(folder)];
    },
  }),
  defineQuery({
    name: 'file.find',
    summary: 'Lists a path and all that is below it.',
    parameters: {
      path,
      name: optional(text, 'A glob that the last part of each path must match.', '*'),
      type: optional(oneOf('f', 'd', 'l'), 'Only files, folders or links.'),
      maxdepth: optional(integer, 'How many levels to go down.', Infinity),
    },
    refuses: [
      'iname',
      'regex',
      'iregex',
      'owner',
      'group',
      'size',
      'mtime',
      'grep',
      'mindepth',
      'delete',
      'exec',
      'print',
    ],
    async run(args, { signal }) {
      const root = await expandHome(args.path);
      const stats = targetAt(root);
      if (!stats) return [];
      const below =
        stats.isDirectory() && args.maxdepth > 0 ? await descendantsOf(root, signal, args.maxdepth - 1) : [];
      const matches = compileGlob(args.name);
      const found = [{ path: root, stats }, ...below].filter(
        (each) => matches(basename(each.path)) && typeOf(each.stats).startsWith(args.type ?? ''),
      );
      return found.map((each) => each.path).sort();
    },
  }),
  defineQuery({
    name: 'file.stats',
    summary: "Returns a path's type, size, owner, mode and times.",
    parameters: {
      path,
      hash_type: optional(oneOf(...HASH_TYPES), 'The kind of digest to add as sum.'),
      follow_symlinks,
    },
    async run(args) {
      const fields = await describe(args.path, args.follow_symlinks);
      return args.hash_type ? fields.set('sum', await hashOfFile(args.path, args.hash_type)) : fields;
    },
  }),
  defineField('user', "Returns the name of a path's owner."),
  defineField('group', "Returns the name of a path's group."),
  defineField('mode', "Returns a path's mode as four octal digits."),
  defineQuery({
    name: 'file.get_hash',
    summary: "Returns the digest of a file's contents.",
    parameters: { path, form: optional(oneOf(...HASH_TYPES), 'The kind of digest.', 'sha256') },
    refuses: ['chunk_size'],
    run: (args) => hashOfFile(args.path, args.form),
  }),
];
