import { rmdirSync, unlinkSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describeError, dict, Pattern, str } from '@brine/core';
import {
  alreadyRight,
  cannot,
  defineState,
  flag,
  number,
  oneOf,
  oneOrMore,
  optional,
  required,
  text,
} from '@brine/functions';
import type { Arguments, Outcome, ValueType } from '@brine/functions';
import { absolutePath, targetAt } from '../host/paths';
import { needs } from '../plans';
import { inAnyCase, switchedOff } from './choices';
import { folderResource } from './folders';
import { descendantsOf, isStillThere, visitEach, type Descendant } from './walk';

const DAY = 86_400_000;

const byteCount: ValueType<number> = {
  label: 'a size such as 500, 10M, 10MiB or 10MB',
  read(value) {
    const [, digits, unit = '', ending] =
      /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i?b)?|b)?$/.exec(str(value).toLowerCase()) ?? [];
    const power = unit === '' ? 0 : 'kmgtp'.indexOf(unit) + 1;
    return digits === undefined ? undefined : Number(digits) * (ending === 'b' ? 1000 : 1024) ** power;
  },
};

const parameters = {
  name: required(text, 'The path of the folder.'),
  age: optional(number, 'Removes what is at least this many calendar days old.', 0),
  matches: optional(oneOrMore(text), 'Regexes, one of which must match from the start of the name.', ['']),
  rmdirs: optional(flag, 'Whether to remove folders too, once they are empty.', false),
  size: optional(byteCount, 'Removes files of at least this size.', 0),
  exclude: optional(oneOrMore(text), 'Regexes for names that stay.', []),
  full_path_match: optional(flag, 'Whether the regexes are for the whole path.', false),
  time_comparison: optional(inAnyCase(oneOf('atime', 'ctime', 'mtime')), 'The time that tells the age.', 'atime'),
  age_size_logical_operator: optional(
    inAnyCase(oneOf('or', 'and')),
    'How age and size combine, if both are given.',
    'or',
  ),
  age_size_only: optional(inAnyCase(oneOf('age', 'size')), 'The only one of the two that counts.'),
  followlinks: optional(switchedOff, 'Links to folders are never followed.'),
  rmlinks: optional(flag, 'Whether to remove links too.', true),
};

type Rules = Arguments<typeof parameters>;

export const tidied = defineState({
  name: 'file.tidied',
  summary: 'Removes old or large files below a folder. With neither age nor size, it removes all that match.',
  parameters,
  async plan(args, { signal }) {
    const path = await absolutePath(args.name);
    const nothing = `Nothing to remove from directory ${args.name}`;
    if (path === '/') return cannot('The root folder cannot be tidied');
    if (!targetAt(path)?.isDirectory()) return needs([folderResource(path)], { comment: nothing, changes: dict() });
    const doomed = select(await descendantsOf(path, signal), args);
    if (doomed.length === 0) return alreadyRight(nothing);
    return {
      kind: 'change',
      comment: `${doomed.length} files or directories would be removed from ${args.name}`,
      changes: dict({ removed: doomed.map((entry) => entry.path) }),
      apply: () => removeEach(doomed, args.name, signal),
    };
  },
});

/** What is to go, with what a folder holds before the folder. */
function select(entries: Descendant[], rules: Rules): Descendant[] {
  const compile = (regex: string): Pattern => new Pattern(regex);
  const [wanted, spared] = [rules.matches.map(compile), rules.exclude.map(compile)];
  const occupied = new Set<string>();
  return entries.reverse().filter(({ path, stats }) => {
    const matches = (pattern: Pattern) => pattern.match(rules.full_path_match ? path : basename(path));
    const mayGo = stats.isDirectory() ? rules.rmdirs && !occupied.has(path) : rules.rmlinks || !stats.isSymbolicLink();
    const goes = mayGo && isDue(stats, rules) && wanted.some(matches) && !spared.some(matches);
    if (!goes) occupied.add(dirname(path));
    return goes;
  });
}

function isDue(stats: Stats, { age, size, time_comparison, age_size_only, age_size_logical_operator }: Rules): boolean {
  const midnight = (time: Date): number => Date.UTC(time.getFullYear(), time.getMonth(), time.getDate());
  const verdicts: boolean[] = [];
  if (age > 0 && age_size_only !== 'size')
    verdicts.push(midnight(new Date()) - midnight(stats[time_comparison]) >= age * DAY);
  if (size > 0 && age_size_only !== 'age') verdicts.push(stats.isFile() && stats.size >= size);
  return age_size_logical_operator === 'or' && verdicts.length > 0
    ? verdicts.includes(true)
    : !verdicts.includes(false);
}

async function removeEach(doomed: readonly Descendant[], name: string, signal: AbortSignal): Promise<Outcome> {
  const removed: string[] = [];
  const changes = () => dict({ removed: removed.length > 0 ? removed : undefined });
  try {
    await visitEach(doomed, signal, (entry) => {
      if (!isStillThere(entry)) return;
      (entry.stats.isDirectory() ? rmdirSync : unlinkSync)(entry.location);
      removed.push(entry.path);
    });
  } catch (error) {
    return { result: false, comment: `${name} could not be fully tidied: ${describeError(error)}`, changes: changes() };
  }
  return { result: true, comment: `Removed ${removed.length} files or directories from ${name}`, changes: changes() };
}
