import * as z from 'zod/mini';
import { BrineError, isDict, isList, repr, str, type Place, type Value } from '@brine/core';
import { placeOfSetting, valueAt, type WrittenConfig } from './written-config';

const KINDS: Readonly<Partial<Record<string, string>>> = {
  string: 'text',
  boolean: 'True or False',
  int: 'a whole number',
  number: 'a number',
  array: 'a list',
  map: 'a mapping',
  object: 'a mapping',
};

/** These may hold a password, however they are misspelt. */
const NEVER_QUOTED = new Set<unknown>(['store']);

export class BadSettingError extends BrineError {
  constructor(
    readonly setting: string,
    message: string,
    place: Place | undefined,
  ) {
    super(message, { place });
  }
}

/** The settings that `shape` names, typed. One that is written with no value counts as not written. */
export function checkSettings<Shape extends z.core.$ZodShape>(config: WrittenConfig, shape: Shape) {
  const fields = Object.fromEntries(Object.keys(shape).map((name) => [name, config.values.get(name) ?? undefined]));
  const result = z.object(shape).safeParse(fields, { error: expectation });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = (issue?.path ?? []).filter((key) => typeof key !== 'symbol');
  const found = NEVER_QUOTED.has(path[0]) ? '' : describeValue(valueAt(config.values, path));
  const message = `bad value for '${path.map(str).join(':')}': ${issue?.message ?? ''}${found}`;
  throw new BadSettingError(String(path[0]), message, placeOfSetting(config, path));
}

function expectation(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `expected ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `expected one of ${issue.values.map(String).join(', ')}`;
    case 'too_small':
      return `expected ${issue.inclusive ? 'at least' : 'more than'} ${String(issue.minimum)}`;
    case 'too_big':
      return `expected at most ${String(issue.maximum)}`;
    default:
      return 'expected another kind of value';
  }
}

// What is inside a list or mapping may be long, or a password.
function describeValue(value: Value | undefined): string {
  if (value === undefined) return '';
  if (isDict(value)) return ', but found a mapping';
  return isList(value) ? ', but found a list' : `, but found ${repr(value)}`;
}
