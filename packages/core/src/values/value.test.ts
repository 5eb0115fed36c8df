import { deepCopy, dict, float, int, isTruthy, tuple, Tuple, typeName, WholeFloat } from './value';

test('each number has one form', () => {
  expect([int(5n), int(2n ** 53n), float(1.5), float(2)]).toStrictEqual([5, 2n ** 53n, 1.5, new WholeFloat(2)]);
});

test.each([
  ['NoneType', null, false],
  ['bool', true, true],
  ['int', 0, false],
  ['float', float(0), false],
  ['float', NaN, true],
  ['float', 1e20, true],
  ['str', '', false],
  ['str', '0', true],
  ['bytes', new Uint8Array(), false],
  ['list', [], false],
  ['tuple', tuple([0]), true],
  ['dict', dict(), false],
])('the %s %p counts as %s', (name, value, truth) => {
  expect([typeName(value), isTruthy(value)]).toEqual([name, truth]);
});

test('dict leaves out what is undefined and keeps None', () => {
  expect([...dict({ a: undefined, b: null })]).toEqual([['b', null]]);
});

test('what is derived from a tuple is a list', () => {
  expect(tuple([1, 2]).slice(1)).not.toBeInstanceOf(Tuple);
});

test('a deep copy shares nothing with the original, and keeps its sharing, cycles and tuples', () => {
  const shared = [1];
  const original = dict({ a: shared, b: shared, pair: tuple([3]) });
  original.set('self', original);
  const copy = deepCopy(original);
  expect(copy.get('a')).toEqual([1]);
  expect(copy.get('a')).not.toBe(shared);
  expect(copy.get('a')).toBe(copy.get('b'));
  expect(copy.get('self')).toBe(copy);
  expect(copy.get('pair')).toBeInstanceOf(Tuple);
});
