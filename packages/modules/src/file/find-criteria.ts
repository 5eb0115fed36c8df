import { constants, type Stats } from 'node:fs';
import { basename } from 'node:path';
import { compileGlob, Pattern, str, type Awaitable } from '@brine/core';
import type { ValueType } from '@brine/functions';
import { entryAt } from '../host/paths';
import { readBounded } from '../host/read';

export interface Found {
  readonly path: string;
  /** Of what it leads to, if it is a link to something. */
  readonly stats: Stats;
}

export type Test = (found: Found) => Awaitable<boolean>;

const { S_IFMT, S_IFBLK, S_IFCHR, S_IFDIR, S_IFREG, S_IFLNK, S_IFIFO, S_IFSOCK } = constants;
const LETTERS = {
  [S_IFBLK]: 'b',
  [S_IFCHR]: 'c',
  [S_IFDIR]: 'd',
  [S_IFREG]: 'f',
  [S_IFLNK]: 'l',
  [S_IFIFO]: 'p',
  [S_IFSOCK]: 's',
};
const SECONDS: Readonly<Record<string, number>> = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };

export const letterOf = ({ mode }: Stats): string => LETTERS[mode & S_IFMT] ?? '?';

/** A criterion, which is read straight into its test. */
function criterion(label: string, compile: (written: string) => Test | undefined): ValueType<Test> {
  return { label, read: (value) => (value === null ? undefined : compile(str(value))) };
}

function byName(label: string, compile: (written: string) => (name: string) => unknown): ValueType<Test> {
  return criterion(label, (written) => {
    const matches = compile(written);
    return ({ path }) => Boolean(matches(basename(path)));
  });
}

export const glob = (fold: (name: string) => string) =>
  byName('a glob', (written) => {
    const matches = compileGlob(fold(written));
    return (name) => matches(fold(name));
  });

export const regex = (ignoreCase: boolean) =>
  byName('a regex', (written) => {
    const pattern = new Pattern(written, { ignoreCase });
    return (name) => pattern.match(name);
  });

export const types = criterion('letters out of bcdflps', (written) =>
  /^[bcdflps, ]+$/.test(written)
    ? ({ path, stats }) =>
        written.includes(letterOf(stats)) || (written.includes('l') && entryAt(path)?.isSymbolicLink() === true)
    : undefined,
);

export const size = criterion('a size such as +10m, -2k or 512b', (written) => {
  const [, sign, digits, unit = ''] = /^([+-]?)(\d+(?:\.\d+)?)\s*([bkmgt]?)$/.exec(written.toLowerCase()) ?? [];
  if (digits === undefined) return undefined;
  const step = 1024 ** 'bkmgt'.indexOf(unit);
  const bytes = Number(digits) * step;
  const [least, most] = sign === '+' ? [bytes, Infinity] : sign === '-' ? [0, bytes] : [bytes, bytes + step - 1];
  return ({ stats }) => stats.size >= least && stats.size <= most;
});

export const age = criterion('an age such as 30d or -1h30m', (written) => {
  if (!/^[+-]?(\d+(\.\d*)?\s*[wdhms]\s*)+$/i.test(written)) return undefined;
  const parts = [...written.toLowerCase().matchAll(/([\d.]+)\s*([wdhms])/g)];
  const limit = Date.now() - 1000 * parts.reduce((sum, [, n, unit = '']) => sum + Number(n) * (SECONDS[unit] ?? 0), 0);
  return ({ stats }) => (written.startsWith('-') ? stats.mtimeMs >= limit : stats.mtimeMs <= limit);
});

export const contents = criterion('a regex', (written) => {
  const pattern = new Pattern(written);
  return async ({ path, stats }) =>
    stats.isFile() && pattern.search((await readBounded(path)).toString()) !== undefined;
});
