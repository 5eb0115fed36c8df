import { randomInt } from 'node:crypto';
import { BrineError } from '@brine/core';
import { encodeBase64, hexDigest, sample, SeededRandom } from '@brine/render';
import { definePure } from '../declare/define';
import {
  anything,
  flag,
  integer,
  listOf,
  oneOf,
  optional,
  required,
  text,
  type ValueType,
} from '../declare/parameters';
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

/** The number 7 and the text '7' give different draws. */
const numberOrText: ValueType<string | bigint> = {
  label: 'a whole number or text',
  read: (value) => (typeof value === 'number' || typeof value === 'bigint' ? BigInt(value) : text.read(value)),
};

const seedParameter = optional(text, 'Text that fixes the draw.');

/** A whole number from 0 to one less than `choices`. */
function draw(choices: number, seed?: string | bigint): number {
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
      seed: optional(numberOrText, 'What fixes the draw.'),
    },
    run: ({ start, end, seed }) => start + draw(end - start + 1, seed),
  }),
  definePure({
    name: 'random.seed',
    summary: 'Gives a whole number that differs between minions, and is the same each time on one.',
    parameters: {
      range: optional(integer, 'One more than the greatest.', 10),
      hash: optional(numberOrText, "What fixes the draw, in place of the minion's id."),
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
