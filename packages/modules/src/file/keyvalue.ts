import { BrineError, str } from '@brine/core';
import { alreadyRight, anything, defineState, flag, integer, mapping, optional, text } from '@brine/functions';
import type { Arguments } from '@brine/functions';
import { isMissing } from './ahead';
import { switchedOff } from './choices';
import { planEdit } from './edit';
import { filePath, hiddenChanges, show_changes, withoutLeading } from './editing';

const parameters = {
  name: filePath,
  key: optional(text, 'The key, which is all of a line before the separator.'),
  value: optional(anything, 'Its value.', null),
  key_values: optional(mapping, 'Several keys with their values, in place of key and value.'),
  separator: optional(text, 'What stands between a key and its value.', '='),
  append_if_not_found: optional(flag, 'Whether to add a missing key at the end.', false),
  prepend_if_not_found: optional(flag, 'Whether to add a missing key at the start.', false),
  search_only: optional(switchedOff, 'For a run that changes nothing, use test=True.'),
  show_changes,
  ignore_if_missing: optional(flag, 'Whether a missing file is no failure.', false),
  count: optional(integer, 'How many lines of a key stay, or -1 for all. Later ones are removed.', 1),
  uncomment: optional(text, 'Characters to take off the start of a line that holds a key.', ' \t'),
  key_ignore_case: optional(flag, 'Whether keys match in any case.', false),
  value_ignore_case: optional(flag, 'Whether a value is right in any case.', false),
  create_if_missing: optional(flag, 'Whether to create a missing file, with the keys.', false),
};

type Settings = Arguments<typeof parameters>;

/** A key that the state sets, and how many of its lines have been met. */
interface Setting {
  readonly key: string;
  readonly value: string;
  met: number;
}

export const keyvalue = defineState({
  name: 'file.keyvalue',
  summary: 'Sets keys in a file whose lines each hold a key, a separator and a value.',
  parameters,
  async plan(args, context) {
    const settings = settingsOf(args);
    const isNew = await isMissing(args.name, context);
    if (isNew && args.ignore_if_missing && !args.create_if_missing)
      return alreadyRight(`File ${args.name} is not present`);
    return planEdit({ path: args.name, ifMissing: args.create_if_missing ? 'create' : 'needs' }, context, (file) => {
      const lines = file.lines.flatMap((line) => revise(line, settings, args));
      const lacking = [...settings.values()].flatMap((setting) => lackingLines(setting, args));
      if (args.append_if_not_found || isNew) lines.push(...lacking);
      else if (args.prepend_if_not_found) lines.unshift(...lacking.reverse());
      return { lines, changes: hiddenChanges(args) };
    });
  },
});

function folded(written: string, ignoresCase: boolean): string {
  return ignoresCase ? written.toLowerCase() : written;
}

function settingsOf({ key, value, key_values, separator, key_ignore_case }: Settings): Map<string, Setting> {
  const isSingle = key !== undefined && value !== null;
  if (isSingle && key_values) throw new BrineError('key_values cannot be given together with key and value');
  const pairs = isSingle ? [[key, value] as const] : [...(key_values ?? [])];
  if (pairs.length === 0) throw new BrineError('key and value must be given, or else key_values');
  // A value from a block scalar ends in a newline, which is only the end of its line.
  const settings = pairs.map(([name, given]) => ({ key: str(name), value: str(given).replace(/\n$/, ''), met: 0 }));
  const unfindable = settings.find((setting) => setting.key.includes(separator));
  if (unfindable) throw new BrineError(`the key '${unfindable.key}' holds the separator '${separator}'`);
  return new Map(settings.map((setting) => [folded(setting.key, key_ignore_case), setting]));
}

/** What takes the place of a line: itself, another, or nothing. */
function revise(line: string, settings: ReadonlyMap<string, Setting>, args: Settings): string[] {
  const { separator, count, key_ignore_case, value_ignore_case } = args;
  const bare = withoutLeading(args.uncomment, line);
  const end = bare.indexOf(separator);
  const setting = end < 0 ? undefined : settings.get(folded(bare.slice(0, end), key_ignore_case));
  if (!setting) return [line];
  const isMarked = bare !== line;
  if (isMarked && setting.met >= count) return [line];
  if (count >= 0 && setting.met >= count) return [];
  setting.met++;
  const start = bare.slice(0, end + separator.length);
  const [held, wanted] = [bare.slice(start.length), setting.value].map((each) =>
    folded(each.trim(), value_ignore_case),
  );
  return [held === wanted && !isMarked ? line : start + setting.value];
}

function lackingLines({ key, value, met }: Setting, { count, separator }: Settings): string[] {
  return met < (count < 0 ? 1 : count) ? [key + separator + value] : [];
}
