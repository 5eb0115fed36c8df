import { randomInt } from 'node:crypto';
import { BrineError, dict, float, int, repr, SALT_RELEASE, tuple, typeName, type Value } from '@brine/core';
import { hexDigest } from '@brine/render';
import { definePure } from '../declare/define';
import { Returned } from '../declare/function';
import { anything, integer, listOf, optional, otherNamed, required, rest, text } from '../declare/parameters';

const LARGEST_FIBONACCI_INDEX = 20_000;
const LARGEST_RANDOM_NUMBER = 2 ** 48 - 2;

const anyArguments = { args: rest(anything, 'Any arguments.'), kwargs: otherNamed('Any named arguments.') };

const classOf = (value: Value): string => `<class '${typeName(value)}'>`;

export const testFunctions = [
  definePure({ name: 'test.ping', summary: 'Shows that the minion answers.', parameters: {}, run: () => true }),
  definePure({ name: 'test.true', summary: 'Returns True.', parameters: {}, run: () => true }),
  definePure({ name: 'test.false', summary: 'Returns False.', parameters: {}, run: () => false }),
  definePure({
    name: 'test.version',
    summary: 'Gives the release of Salt that Brine follows.',
    parameters: {},
    run: () => SALT_RELEASE.text,
  }),
  definePure({
    name: 'test.echo',
    summary: 'Returns its argument.',
    parameters: { text: required(anything, 'What to return.') },
    run: (args) => args.text,
  }),
  definePure({
    name: 'test.outputter',
    summary: 'Returns data, to try an outputter on.',
    parameters: { data: required(anything, 'What to return.') },
    run: ({ data }) => data,
  }),
  definePure({
    name: 'test.arg',
    aliases: ['test.arg_clean'],
    summary: 'Returns its arguments as they were read.',
    parameters: anyArguments,
    run: ({ args, kwargs }) => dict({ args: tuple(args), kwargs }),
  }),
  definePure({
    name: 'test.arg_repr',
    summary: 'Returns its arguments as Python would print them.',
    parameters: anyArguments,
    run: ({ args, kwargs }) => dict({ args: repr(tuple(args)), kwargs: repr(kwargs) }),
  }),
  definePure({
    name: 'test.arg_type',
    summary: 'Returns the type that each argument was read as.',
    parameters: anyArguments,
    run: ({ args, kwargs }) =>
      dict({ args: args.map(classOf), kwargs: new Map(Array.from(kwargs, ([name, value]) => [name, classOf(value)])) }),
  }),
  definePure({
    name: 'test.kwarg',
    summary: 'Returns its named arguments.',
    parameters: { kwargs: anyArguments.kwargs },
    run: ({ kwargs }) => kwargs,
  }),
  definePure({
    name: 'test.retcode',
    summary: 'Returns True with the given exit status.',
    parameters: { code: optional(integer, 'The exit status.', 42) },
    run: ({ code }) => new Returned(true, code),
  }),
  definePure({
    name: 'test.exception',
    summary: 'Fails.',
    parameters: { message: optional(text, 'The reason to give.', 'Test Exception') },
    run({ message }) {
      throw new BrineError(message);
    },
  }),
  definePure({
    name: 'test.cross_test',
    summary: 'Calls another function.',
    parameters: { func: required(text, 'Its name.'), args: optional(listOf(anything), 'Its arguments.', []) },
    run: ({ func, args }, { functions }) => functions.call({ fun: func, args, kwargs: new Map() }),
  }),
  definePure({
    name: 'test.fib',
    summary: 'Gives a Fibonacci number, and the seconds that it took.',
    volatile: true,
    parameters: { num: required(integer, `Which one, from 0 to ${LARGEST_FIBONACCI_INDEX}.`) },
    run({ num }) {
      if (num < 0 || num > LARGEST_FIBONACCI_INDEX) {
        throw new BrineError(`test.fib takes a number from 0 to ${LARGEST_FIBONACCI_INDEX}, not ${num}`);
      }
      const start = performance.now();
      let [current, next] = [0n, 1n];
      for (let index = 0; index < num; index++) [current, next] = [next, current + next];
      return tuple([int(current), float((performance.now() - start) / 1000)]);
    },
  }),
  definePure({
    name: 'test.random_hash',
    aliases: ['test.rand_str'],
    summary: 'Gives the hash of a random number.',
    volatile: true,
    parameters: {
      size: optional(integer, 'The largest number to draw.', 9_999_999_999),
      hash_type: optional(text, 'The hash to use.', 'sha256'),
    },
    run({ size, hash_type }) {
      if (size < 0) throw new BrineError('the size of test.random_hash must not be negative');
      return hexDigest(hash_type, String(randomInt(Math.min(size, LARGEST_RANDOM_NUMBER) + 1)));
    },
  }),
];
