import { randomInt } from 'node:crypto';
import { BrineError, type Value } from '@brine/core';
import { encodeBase64, hexDigest, SeededRandom } from '@brine/render';
import { definePure } from '../declare/define';
import { anything, flag, integer, listOf, oneOf, optional, required, text } from '../declare/parameters';
import { textOrBytes } from './shared/types';

const LONGEST_TEXT = 100_000;
const MOST_CHOICES = 2 ** 32 - 1;

const ALPHABETS = [
  ['lowercase', 'abcdefghijklmnopqrstuvwxyz'],
  ['uppercase', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'],
  ['digits', '0123456789'],
  ['punctuation', '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~'],
  ['whitespace', ' \t\n\r\v\f'],
] as const;

const seedParameter = optional(text, 'Text that fixes the draw.');

/** A whole number from 0 to one less than `choices`. */
function draw(choices: number, seed?: string): number {
  if (choices < 1 || choices > MOST_CHOICES) {
    throw new BrineError(`a random draw needs from 1 to ${MOST_CHOICES} things to choose from, not ${choices}`);
  }
  return seed === undefined ? randomInt(choices) : new SeededRandom(seed).below(choices);
}

export const randomFunctions = [
  definePure({
    name: 'random.get_str',
    summary: 'Gives random text, fit for a password.',
    volatile: true,
    parameters: {
      length: optional(integer, `How many characters, up to ${LONGEST_TEXT}.`, 20),
      chars: optional(text, 'The characters to draw from, in place of the kinds below.', ''),
      lowercase: optional(flag, 'Whether to draw from a to z.', true),
      uppercase: optional(flag, 'Whether to draw from A to Z.', true),
      digits: optional(flag, 'Whether to draw from 0 to 9.', true),
      punctuation: optional(flag, "Whether to draw from ASCII's punctuation.", true),
      whitespace: optional(flag, 'Whether to draw from spaces, tabs and line breaks.', false),
      printable: optional(flag, 'Whether to draw from all of those kinds, whatever else is given.', false),
    },
    run(args) {
      if (args.length > LONGEST_TEXT) throw new BrineError(`random text is limited to ${LONGEST_TEXT} characters`);
      const ofKinds = ALPHABETS.map(([kind, letters]) => (args.printable || args[kind] ? letters : '')).join('');
      const alphabet = [...new Set(args.printable ? ofKinds : args.chars || ofKinds)];
      return Array.from({ length: args.length }, () => alphabet[draw(alphabet.length)]).join('');
    },
  }),
  definePure({
    name: 'random.rand_int',
    summary: 'Gives a random whole number.',
    volatile: true,
    parameters: {
      start: optional(integer, 'The least.', 1),
      end: optional(integer, 'The greatest.', 10),
      seed: seedParameter,
    },
    run: ({ start, end, seed }) => start + draw(end - start + 1, seed),
  }),
  definePure({
    name: 'random.seed',
    summary: 'Gives a whole number that differs between minions, and is the same each time on one.',
    parameters: {
      range: optional(integer, 'One more than the greatest.', 10),
      hash: optional(text, "Text that fixes the draw, in place of the minion's id."),
    },
    run: ({ range, hash }, { id }) => draw(range, hash ?? id),
  }),
  definePure({
    name: 'random.sample',
    summary: 'Gives some of the items of a list, in random order.',
    volatile: true,
    parameters: {
      value: required(listOf(anything), 'The items.'),
      size: required(integer, 'How many to give.'),
      seed: seedParameter,
    },
    run: ({ value, size, seed }) => sample(value, size, seed),
  }),
  definePure({
    name: 'random.shuffle',
    summary: 'Gives the items of a list in random order.',
    volatile: true,
    parameters: { value: required(listOf(anything), 'The items.'), seed: seedParameter },
    run: ({ value, seed }) => sample(value, value.length, seed),
  }),
  definePure({
    name: 'random.hash',
    summary: 'Gives a hash of its input, in hex.',
    parameters: { value: required(textOrBytes, 'The input.'), algorithm: optional(text, 'The hash to use.', 'sha512') },
    run: ({ value, algorithm }) => hexDigest(algorithm, value),
  }),
  definePure({
    name: 'random.str_encode',
    summary: 'Gives its input in base64.',
    parameters: { value: required(textOrBytes, 'The input.'), encoder: optional(oneOf('base64'), 'The encoding.') },
    run: ({ value }) => encodeBase64(value),
  }),
];

/** Python draws in one of two ways, by size, and a seed must pick the same items here as there. */
function sample(items: readonly Value[], size: number, seed: string | undefined): Value[] {
  if (size < 0 || size > items.length) throw new BrineError(`cannot pick ${size} of ${items.length} items`);
  const random = seed === undefined ? { below: draw } : new SeededRandom(hexDigest('sha512', seed));
  if (items.length > 21 + (size > 5 ? 4 ** Math.ceil(Math.log2(size * 3) / 2) : 0)) {
    const picked = new Set<number>();
    while (picked.size < size) picked.add(random.below(items.length));
    return Array.from(picked, (index) => items[index] ?? null);
  }
  const pool = [...items];
  return Array.from({ length: size }, (_, taken) => {
    const left = items.length - taken;
    return pool.splice(random.below(left), 1, pool[left - 1] ?? null)[0] ?? null;
  });
}
