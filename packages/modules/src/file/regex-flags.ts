import { BrineError, type PatternOptions } from '@brine/core';
import { either, integer, oneOrMore, optional, text } from '@brine/functions';

export const regexFlags = optional(oneOrMore(either(integer, text)), "Python's regex flags, by number or name.", [
  'MULTILINE',
]);

/** Python's regex flags, each with its number and its names. */
const REGEX_FLAGS = [
  { option: 'ignoreCase', bit: 2, names: /^(I|IGNORECASE)$/i },
  { option: 'multiline', bit: 8, names: /^(M|MULTILINE)$/i },
  { option: 'dotAll', bit: 16, names: /^(S|DOTALL)$/i },
  { option: 'verbose', bit: 64, names: /^(X|VERBOSE)$/i },
  { option: 'ascii', bit: 256, names: /^(A|ASCII)$/i },
] as const;

export function patternOptions(flags: readonly (number | string)[]): PatternOptions {
  let bits = 0;
  for (const given of flags) {
    const bit = typeof given === 'number' ? given : REGEX_FLAGS.find(({ names }) => names.test(given))?.bit;
    if (bit === undefined) throw new BrineError(`the regex flag ${given} is not supported`);
    bits |= bit;
  }
  return Object.fromEntries(REGEX_FLAGS.map(({ option, bit }) => [option, (bits & bit) !== 0]));
}
