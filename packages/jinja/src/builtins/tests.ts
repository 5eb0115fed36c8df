import { equals, isBytes, isDict, isFloat, isInt, isList, numericValue, type Value } from '@brine/core';
import { isLower, isUpper } from '../methods/string';
import type { Frame } from '../runtime/frame';
import type { Definition, Definitions } from '../values/arguments';
import { ARITHMETIC } from '../values/arithmetic';
import { COMPARISONS, type ComparisonOperator } from '../values/comparison';
import { isIterable } from '../values/iteration';
import { Markup } from '../values/markup';
import { TemplateObject } from '../values/objects';
import { toText } from '../values/printing';
import { Range } from '../values/range';
import { Undefined } from '../values/undefined';

export const TESTS: Definitions<Value, boolean, Frame> = {
  defined: ['', (value) => !(value instanceof Undefined)],
  undefined: ['', (value) => value instanceof Undefined],
  none: ['', (value) => value === null],
  true: ['', (value) => value === true],
  false: ['', (value) => value === false],
  boolean: ['', (value) => typeof value === 'boolean'],
  integer: ['', isInt],
  float: ['', isFloat],
  number: ['', (value) => numericValue(value) !== undefined],
  string: ['', isString],
  mapping: ['', isDict],
  sequence: [
    '',
    (value) => isString(value) || isList(value) || isDict(value) || isBytes(value) || value instanceof Range,
  ],
  iterable: ['', (value) => (value instanceof Undefined ? value.size() === 0 : isIterable(value))],
  callable: ['', (value) => value instanceof TemplateObject && value.call !== undefined],
  escaped: ['', (value) => value instanceof Markup],

  lower: ['', (value) => isLower(toText(value))],
  upper: ['', (value) => isUpper(toText(value))],
  odd: ['', (value) => leaves(value, 2, 1)],
  even: ['', (value) => leaves(value, 2, 0)],
  divisibleby: ['num', (value, [divisor = null]) => leaves(value, divisor, 0)],
  filter: ['', (name, _, { render }) => typeof name === 'string' && render.operations.has('filter', name)],
  test: ['', (name, _, { render }) => typeof name === 'string' && render.operations.has('test', name)],

  sameas: ['other', (value, [other]) => value === other],
  in: ['seq', (value, [container = null]) => COMPARISONS.in(value, container)],
  ...comparing('==', 'eq', 'equalto'),
  ...comparing('!=', 'ne'),
  ...comparing('<', 'lt', 'lessthan'),
  ...comparing('<=', 'le'),
  ...comparing('>', 'gt', 'greaterthan'),
  ...comparing('>=', 'ge'),
};

function isString(value: Value): boolean {
  return typeof value === 'string' || value instanceof Markup;
}

function leaves(value: Value, divisor: Value, remainder: number): boolean {
  return equals(ARITHMETIC['%'](value, divisor), remainder);
}

function comparing(operator: ComparisonOperator, ...aliases: string[]): Definitions<Value, boolean, Frame> {
  const test: Definition<Value, boolean, Frame> = [
    'other',
    (value, [other = null]) => COMPARISONS[operator](value, other),
  ];
  return Object.fromEntries([operator, ...aliases].map((name) => [name, test]));
}
