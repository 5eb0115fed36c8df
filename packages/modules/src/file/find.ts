import { basename } from 'node:path';
import { BrineError, type Awaitable, type Value } from '@brine/core';
import { defineQuery, integer, optional, required, text, type Arguments } from '@brine/functions';
import { Accounts } from '../host/accounts';
import { hashFile } from '../host/hash';
import { targetAt } from '../host/paths';
import { age, contents, glob, letterOf, regex, size, types, type Found, type Test } from './find-criteria';
import { descendantsOf, expandGlob } from './walk';

const wordsOf = (written: string): string[] => written.match(/[^\s,]+/g) ?? [];

const FIELDS = new Map<string, (found: Found, accounts: Accounts) => Awaitable<Value>>([
  ['path', ({ path }) => path],
  ['name', ({ path }) => basename(path)],
  ['size', ({ stats }) => stats.size],
  ['type', ({ stats }) => letterOf(stats)],
  ['mode', ({ stats }) => stats.mode & 0o777],
  ['mtime', ({ stats }) => Math.floor(stats.mtimeMs / 1000)],
  ['user', userOf],
  ['group', groupOf],
  ['md5', ({ path, stats }) => (stats.isFile() ? hashFile(path, 'md5') : '')],
]);

const parameters = {
  path: required(text, 'Where to start. It may be a glob.'),
  name: optional(
    glob((name) => name),
    'What the last part of the path matches.',
  ),
  iname: optional(
    glob((name) => name.toLowerCase()),
    'The same, in any case.',
  ),
  regex: optional(regex(false), 'What the last part of the path starts with.'),
  iregex: optional(regex(true), 'The same, in any case.'),
  type: optional(
    types,
    'The kinds of entry, such as f for files, d for folders and l for links. A link is also what it leads to.',
  ),
  owner: optional(text, 'Users, by name or number, with commas between them.'),
  group: optional(text, 'Groups, in the same way.'),
  size: optional(size, 'The size: with + at least, and with - at most.'),
  mtime: optional(age, 'The least time since the last change, or with - the most.'),
  grep: optional(contents, 'What the file holds.'),
  mindepth: optional(integer, 'How many levels to go down before listing anything.', 0),
  maxdepth: optional(integer, 'How many levels to go down.', Infinity),
  print: optional(text, `What to return of each, with commas between: ${[...FIELDS.keys()].join(', ')}.`, 'path'),
};

export const find = defineQuery({
  name: 'file.find',
  summary: 'Lists what is at and below a path and meets all the criteria.',
  parameters,
  refuses: ['delete', 'exec'],
  async run(args, { signal }) {
    const accounts = new Accounts();
    const fields = wordsOf(args.print).map(fieldNamed);
    const tests = testsOf(args, accounts);
    const rows: Value[] = [];
    for (const found of await walk(args, signal)) {
      if (!(await meetsAll(found, tests))) continue;
      const row = await Promise.all(fields.map(async (field) => field(found, accounts)));
      rows.push(row.length === 1 ? (row[0] ?? null) : row);
    }
    return rows;
  },
});

async function walk({ path, mindepth, maxdepth }: Arguments<typeof parameters>, signal: AbortSignal): Promise<Found[]> {
  const found: Found[] = [];
  for (const root of await expandGlob(path)) {
    const stats = targetAt(root);
    if (stats && mindepth < 1) found.push({ path: root, stats });
    const below = stats?.isDirectory() && maxdepth > 0 ? await descendantsOf(root, signal, maxdepth - 1) : [];
    for (const entry of below.filter(({ depth }) => depth + 1 >= mindepth))
      found.push({
        path: entry.path,
        stats: (entry.stats.isSymbolicLink() ? targetAt(entry.location) : undefined) ?? entry.stats,
      });
  }
  return found.sort((one, other) => (one.path < other.path ? -1 : 1));
}

function testsOf(args: Arguments<typeof parameters>, accounts: Accounts): Test[] {
  const among = (listed: string | undefined, id: 'uid' | 'gid', nameOf: typeof userOf): Test | undefined =>
    listed === undefined
      ? undefined
      : async (found) =>
          [found.stats[id], await nameOf(found, accounts)].some((key) => wordsOf(listed).includes(String(key)));
  const owners = [among(args.owner, 'uid', userOf), among(args.group, 'gid', groupOf)];
  const { name, iname, iregex, type, mtime, grep } = args;
  return [name, iname, args.regex, iregex, type, args.size, mtime, ...owners, grep].filter(
    (test) => test !== undefined,
  );
}

async function meetsAll(found: Found, tests: readonly Test[]): Promise<boolean> {
  for (const test of tests) if (!(await test(found))) return false;
  return true;
}

function fieldNamed(name: string) {
  const field = FIELDS.get(name);
  if (!field) throw new BrineError(`print knows ${[...FIELDS.keys()].join(', ')}, and not '${name}'`);
  return field;
}

async function userOf({ stats }: Found, accounts: Accounts): Promise<string | number> {
  return (await accounts.user(stats.uid))?.name ?? stats.uid;
}

async function groupOf({ stats }: Found, accounts: Accounts): Promise<string | number> {
  return (await accounts.group(stats.gid))?.name ?? stats.gid;
}
