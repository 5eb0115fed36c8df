import { dict, float } from '@brine/core';
import { bindArguments } from './bind';
import { anything, either, flag, integer, listOf, mapping, number, oneOf, oneOrMore, optional } from './parameters';
import { otherNamed, required, rest, text } from './parameters';

const signature = {
  name: 'app.start',
  parameters: { name: required(text, ''), port: optional(integer, '', 80), extra: optional(anything, '', 'unset') },
  refuses: ['legacy'],
};
const bind = (args, kwargs = {}) => bindArguments(signature, args, dict(kwargs));

test('arguments are taken by position or by name', () => {
  expect(bind(['a'], { extra: [1] })).toEqual({ name: 'a', port: 80, extra: [1] });
});

test('None stands for the fallback, unless the type accepts it', () => {
  expect(bind(['a', null, null], { legacy: null })).toEqual({ name: 'a', port: 80, extra: null });
});

test.each([
  [[], {}, "app.start needs the argument 'name'"],
  [['a'], { name: 'b' }, "got the argument 'name' twice"],
  [['a', 1, 2, 3], {}, 'at most 3 positional argument(s), and got 4'],
  [['a'], { prot: 1 }, "no argument 'prot'; did you mean 'port'?"],
  [['a'], { constructor: 1 }, "no argument 'constructor'"],
  [['a', 'http'], {}, "'port' of app.start must be a whole number, not 'http'"],
  [['a'], { legacy: true }, "does not support Salt's argument 'legacy'"],
])('%j with %j is refused', (args, kwargs, message) => {
  expect(() => bind(args, kwargs)).toThrow(message);
});

test('gathering parameters take what is left, even under their own names', () => {
  const parameters = { args: rest(text, ''), last: optional(flag, ''), kwargs: otherNamed('') };
  const bound = bindArguments({ name: 'f', parameters }, ['a', 1], dict({ last: true, args: 2 }));
  expect(bound).toEqual({ args: ['a', '1'], last: true, kwargs: dict({ args: 2 }) });
});

test.each([
  [text, [80, float(1), true, null, ['a']], ['80', '1.0', 'True', undefined, undefined]],
  [flag, ['Yes', 'off', '', 1, 2, 'maybe'], [true, false, false, true, undefined, undefined]],
  [number, ['1.5', float(2), true, '1x'], [1.5, 2, undefined, undefined]],
  [integer, ['-3', 1.5], [-3, undefined]],
  [mapping, [dict(), []], [dict(), undefined]],
  [listOf(integer), [['1'], ['a'], 1], [[1], undefined, undefined]],
  [oneOrMore(text), ['a', ['a', 'b']], [['a'], ['a', 'b']]],
  [oneOf('a', 'b'), ['b', 'c'], ['b', undefined]],
  [either(flag, text), ['no', 'word'], [false, 'word']],
])('the type "$label" reads what it should', (type, values, read) => {
  expect(values.map((value) => type.read(value))).toEqual(read);
});
