import { isDict, toPlain } from '@brine/core';
import { alreadyRight, anything, cannot, either, flag, integer, listOf, mapping, number } from '@brine/functions';
import { oneOf, oneOrMore, optional, otherNamed, required, rest, text, type ValueType } from '@brine/functions';
import type { Mapping, SiteKit } from './interface';
import { plainMapping } from './site-context';

const plainObject: ValueType<Mapping> = {
  label: mapping.label,
  read: (value) => (isDict(value) ? { ...plainMapping(value) } : undefined),
};

/** The words of Brine's own declarations. Only the types that hold mappings differ: they give ordinary objects. */
export const VOCABULARY: Omit<SiteKit, `define${string}`> = {
  ...{ required, optional, rest, text, flag, number, integer, listOf, oneOrMore, oneOf, either, alreadyRight, cannot },
  mapping: plainObject,
  anything: { label: anything.label, read: toPlain },
  otherNamed: (description) => ({ ...otherNamed(description), type: plainObject }),
  named: (args) => ({ ...args, __kwarg__: true }),
};
