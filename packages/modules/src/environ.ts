import { BrineError, dict, isDict, repr, str, type Dict, type Value } from '@brine/core';
import { alreadyRight, defineHost, defineQuery, defineState, optional, required } from '@brine/functions';
import { anything, either, flag, mapping, oneOrMore, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, HostContext, HostFunction, ValueType } from '@brine/functions';
import { environmentOf } from './host/environment';

/** Values by name. None unsets a variable. */
type Variables = Map<string, string | null>;

const fallback = optional(anything, 'What stands for a variable that is not set.', '');
const permanent = optional(anything, 'Has no effect, since it is for Windows.');
const textOrFalse: ValueType<string | false> = {
  label: 'text or False',
  read: (value) => (value === false ? value : text.read(value)),
};
const switches = {
  false_unsets: optional(flag, 'Whether False unsets a variable, in place of making it empty.', false),
  clear_all: optional(flag, 'Whether every other variable is set to False.', false),
  update_minion: optional(flag, 'Whether later jobs get the variables too, until the minion stops.', false),
};
type Switches = Arguments<typeof switches>;

function variable(name: string, context: HostContext): string | undefined {
  const environment = environmentOf(context);
  return Object.hasOwn(environment, name) ? environment[name] : undefined;
}

function variablesFrom(given: Dict, { false_unsets, clear_all }: Switches, context: HostContext): Variables {
  const cleared = false_unsets ? null : '';
  const variables: Variables = new Map(
    clear_all ? Object.keys(environmentOf(context)).map((name) => [name, cleared]) : [],
  );
  for (const [key, written] of given) {
    const name = str(key);
    const value = textOrFalse.read(written);
    if (!/^[^=\0]+$/.test(name)) throw new BrineError(`${repr(name)} cannot be the name of a variable`);
    if (value === undefined || (value && value.includes('\0')))
      throw new BrineError(`the value of ${name} must be False, or text with no NUL character`);
    variables.set(name, value === false ? cleared : value);
  }
  return variables;
}

function assign(variables: Variables, { update_minion }: Switches, { jobVariables }: HostContext): Dict {
  if (!jobVariables) throw new BrineError('only a job on a minion can set environment variables');
  for (const [name, value] of variables) {
    jobVariables.set(name, value ?? undefined);
    if (!update_minion) continue;
    if (value === null) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
  return new Map<Value, Value>(variables);
}

export const environFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'environ.get',
    summary: "Returns one of the minion's environment variables.",
    parameters: { key: required(text, 'Its name.'), default: fallback },
    run: (args, context) => variable(args.key, context) ?? args.default,
  }),
  defineQuery({
    name: 'environ.item',
    summary: "Returns some of the minion's environment variables, by name.",
    parameters: { keys: required(oneOrMore(text), 'Their names.'), default: fallback },
    run: (args, context) => new Map(args.keys.map((key) => [key, variable(key, context) ?? args.default])),
  }),
  defineQuery({
    name: 'environ.items',
    summary: "Returns all of the minion's environment variables.",
    parameters: {},
    run: (_, context) => dict(environmentOf(context)),
  }),
  defineQuery({
    name: 'environ.has_value',
    summary: 'Tells whether an environment variable is set.',
    parameters: { key: required(text, 'Its name.'), value: optional(text, 'The value that it must have.') },
    run: ({ key, value }, context) =>
      value === undefined ? variable(key, context) !== undefined : variable(key, context) === value,
  }),
  defineHost({
    name: 'environ.setval',
    summary: 'Sets an environment variable for the rest of the job.',
    parameters: {
      key: required(text, 'Its name.'),
      val: required(textOrFalse, 'Its value.'),
      false_unsets: switches.false_unsets,
      permanent,
    },
    run({ key, val, false_unsets }, context) {
      const how = { false_unsets, clear_all: false, update_minion: false };
      return assign(variablesFrom(new Map([[key, val]]), how, context), how, context).get(key) ?? null;
    },
  }),
  defineHost({
    name: 'environ.setenv',
    summary: 'Sets several environment variables for the rest of the job.',
    parameters: { environ: required(mapping, 'The values by name.'), ...switches, permanent },
    run: (args, context) => assign(variablesFrom(args.environ, args, context), args, context),
  }),
];

export const environStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'environ.setenv',
    summary: 'Sets environment variables for the states that follow.',
    alwaysActs: true,
    parameters: {
      name: required(text, 'The name of the variable, unless value is a mapping.'),
      value: required(either(mapping, textOrFalse), 'Its value, or several values by name.'),
      ...switches,
      permanent,
    },
    plan(args, context) {
      const given = isDict(args.value) ? args.value : new Map([[args.name, args.value]]);
      const differs = ([name, value]: [string, string | null]): boolean =>
        (variable(name, context) ?? null) !== value || (args.update_minion && (process.env[name] ?? null) !== value);
      const due = new Map([...variablesFrom(given, args, context)].filter(differs));
      if (due.size === 0) return alreadyRight('Environ values were already set with the correct values');
      return {
        kind: 'change',
        comment: 'Environ values would be set',
        changes: new Map<Value, Value>(due),
        apply: () => ({ result: true, comment: 'Environ values were set', changes: assign(due, args, context) }),
      };
    },
  }),
];
