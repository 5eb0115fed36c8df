import { constants, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { access } from 'node:fs/promises';
import { BrineError, dict, float, type Dict } from '@brine/core';
import { defineQuery, flag, oneOf, optional, required, text, type HostFunction } from '@brine/functions';
import { Accounts } from '../host/accounts';
import { HASH_TYPES, hashFile } from '../host/hash';
import { absolutePath, entryAt, expandHome, followLinks, targetAt } from '../host/paths';
import { modeOf } from '../host/replace-file';
import { parseDigest } from './checksums';
import { modeText } from './mode';
import { descendantsOf, expandGlob } from './walk';

const ACCESS = { f: constants.F_OK, r: constants.R_OK, w: constants.W_OK, x: constants.X_OK };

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
    name: 'file.is_link',
    summary: 'Tells whether a path is a symbolic link.',
    parameters: { path },
    run: async (args) => entryAt(await expandHome(args.path))?.isSymbolicLink() ?? false,
  }),
  defineQuery({
    name: 'file.readlink',
    summary: 'Returns what a symbolic link holds.',
    parameters: { path, canonicalize: optional(flag, 'Whether to return the path at which all links end.', false) },
    async run(args) {
      const link = await absolutePath(args.path);
      if (!entryAt(link)?.isSymbolicLink()) throw new BrineError(`${link} is not a symbolic link`);
      if (!args.canonicalize) return readlinkSync(link);
      return targetAt(link) ? realpathSync(link) : followLinks(link);
    },
  }),
  defineQuery({
    name: 'file.access',
    summary: 'Tells whether a path exists, or whether the minion may read, write or run it.',
    parameters: { path, mode: required(oneOf('f', 'r', 'w', 'x'), 'Which of these to ask.') },
    run: async (args) =>
      access(await absolutePath(args.path), ACCESS[args.mode]).then(
        () => true,
        () => false,
      ),
  }),
  defineQuery({
    name: 'file.path_exists_glob',
    summary: 'Tells whether any path matches a glob.',
    parameters: { path },
    run: async (args) => (await expandGlob(args.path)).length > 0,
  }),
  defineQuery({
    name: 'file.diskusage',
    summary: 'Adds up the bytes of the files at and below a path, each counted once.',
    parameters: { path },
    async run(args, { signal }) {
      const root = await expandHome(args.path);
      const paths = targetAt(root)?.isDirectory() ? await descendantsOf(root, signal) : [{ location: root }];
      const files = paths.flatMap(({ location }) => targetAt(location) ?? []).filter((stats) => stats.isFile());
      const sizes = new Map(files.map(({ dev, ino, size }) => [`${dev}:${ino}`, size]));
      return [...sizes.values()].reduce((sum, size) => sum + size, 0);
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
  defineField('uid', "Returns the number of a path's owner."),
  defineField('gid', "Returns the number of a path's group."),
  defineField('mode', "Returns a path's mode as four octal digits."),
  defineQuery({
    name: 'file.get_hash',
    aliases: ['file.get_sum'],
    summary: "Returns the digest of a file's contents.",
    parameters: { path, form: optional(oneOf(...HASH_TYPES), 'The kind of digest.', 'sha256') },
    refuses: ['chunk_size'],
    run: (args) => hashOfFile(args.path, args.form),
  }),
  defineQuery({
    name: 'file.check_hash',
    summary: "Tells whether a file's contents have a digest.",
    parameters: { path, file_hash: required(text, 'The digest, bare or as in sha256=HEX.') },
    async run(args) {
      const digest = parseDigest(args.file_hash);
      if (!digest) throw new BrineError(`'${args.file_hash}' is not a digest, such as sha256=HEX`);
      return (await hashOfFile(args.path, digest.type)) === digest.hex;
    },
  }),
];
