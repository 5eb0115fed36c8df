import { BrineError, dict, equals, isList, str, traverse, type Dict, type Value } from '@brine/core';
import { anything, defineHost, flag, mapping, optional, required, Returned, text } from '@brine/functions';
import type { HostContext, HostFunction } from '@brine/functions';
import { saveGrains } from './saved';
import { checkReplaceable, grainWith, Obstacle, type Setting } from './setting';

const key = required(text, 'The name of the grain, or a path such as a:b.');
const delimiter = optional(text, 'What separates the levels of that path.', ':');
const destructive = optional(flag, 'Whether a value of None removes the key.', false);
const force = optional(flag, 'Whether a list or mapping may replace a value, or be replaced.', false);
const refresh_pillar = optional(flag, 'Has no effect, since pillar always follows the grains.');

/** Saves a value at a path, and gives the whole grain that holds it. */
function store(value: Value, setting: Setting, context: HostContext): Dict {
  return saveGrains(grainWith(value, setting, context.grains), value === null && setting.destructive === true, context);
}

function set(value: Value, setting: Setting, context: HostContext): Returned {
  const report = (result: boolean, comment: string, changes = dict()): Returned =>
    new Returned(dict({ comment, changes, result }), result ? 0 : 1);
  const present = traverse(context.grains, setting.key, setting.delimiter);
  const removes = value === null && setting.destructive === true;
  if (present === undefined ? removes : equals(present, value) && !removes) return report(true, 'Grain is already set');
  try {
    checkReplaceable(value, setting, context.grains);
    return report(true, '', store(value, setting, context));
  } catch (error) {
    if (error instanceof Obstacle) return report(false, error.message);
    throw error;
  }
}

function listAt(setting: Setting & { convert?: boolean }, { grains }: HostContext): Value[] {
  const present = traverse(grains, setting.key, setting.delimiter);
  if (present === undefined || isList(present)) return present ?? [];
  if (setting.convert) return present === null ? [] : [present];
  throw new BrineError(`The key ${setting.key} is not a valid list`);
}

export const grainsFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'grains.setvals',
    summary: "Saves several grains in the minion's grains file.",
    parameters: { grains: required(mapping, 'The grains by name.'), destructive, refresh_pillar },
    run: (args, context) => saveGrains(args.grains, args.destructive, context),
  }),
  defineHost({
    name: 'grains.setval',
    summary: "Saves a grain in the minion's grains file.",
    parameters: {
      key: required(text, 'The name of the grain.'),
      val: required(anything, 'Its value.'),
      destructive,
      refresh_pillar,
    },
    run: (args, context) => saveGrains(new Map([[args.key, args.val]]), args.destructive, context),
  }),
  defineHost({
    name: 'grains.set',
    summary: 'Saves a value at a path within the grains.',
    parameters: { key, val: optional(anything, 'The value.', ''), force, destructive, delimiter },
    run: (args, context) => set(args.val, args, context),
  }),
  defineHost({
    name: 'grains.append',
    summary: 'Adds a value to a grain that is a list.',
    parameters: {
      key,
      val: required(anything, 'The value, or a list of values.'),
      convert: optional(flag, 'Whether a grain that is no list becomes one.', false),
      delimiter,
    },
    run(args, context) {
      const list = listAt(args, context);
      if (list.some((item) => equals(item, args.val)))
        return `The val ${str(args.val)} was already in the list ${args.key}`;
      return store([...list, ...(isList(args.val) ? args.val : [args.val])], args, context);
    },
  }),
  defineHost({
    name: 'grains.remove',
    summary: 'Takes a value out of a grain that is a list.',
    parameters: { key, val: required(anything, 'The value.'), delimiter },
    run(args, context) {
      const list = listAt(args, context);
      const index = list.findIndex((item) => equals(item, args.val));
      if (index < 0) return `The val ${str(args.val)} was not in the list ${args.key}`;
      return store(list.toSpliced(index, 1), args, context);
    },
  }),
  defineHost({
    name: 'grains.delval',
    summary: 'Sets a grain to None.',
    parameters: { key, destructive, force },
    run: (args, context) => set(null, { ...args, delimiter: ':' }, context),
  }),
  defineHost({
    name: 'grains.delkey',
    summary: "Removes a grain from the minion's grains file.",
    parameters: { key, force },
    run: (args, context) => set(null, { ...args, delimiter: ':', destructive: true }, context),
  }),
];
