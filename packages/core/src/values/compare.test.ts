import { compare, equals, storedKey } from './compare';
import { dict, float, tuple } from './value';

test.each([
  [1, float(1), true],
  [1, true, true],
  [2n ** 60n, 2 ** 60, true],
  [2n ** 60n + 1n, 2 ** 60, false],
  [NaN, NaN, false],
  [1, '1', false],
  [0, null, false],
  [[1, [2]], [true, [2]], true],
  [[1], tuple([1]), false],
  [dict({ a: 1, b: 2 }), dict({ b: 2, a: 1 }), true],
  [dict({ a: null }), dict({ b: null }), false],
  [Uint8Array.of(97), 'a', false],
])('%p == %p is %s', (left, right, expected) => {
  expect([equals(left, right), equals(right, left)]).toEqual([expected, expected]);
});

test.each([
  [false, 0.5],
  ['Z', 'a'],
  ['\uffff', '😀'],
  [[2018, 3], [3007]],
  [[3007], [3007, 1]],
  [
    [null, 1],
    [null, 2],
  ],
  [Uint8Array.of(1), Uint8Array.of(2)],
])('%p < %p', (low, high) => {
  expect([compare(low, high), compare(high, low), compare(low, low)].map(Math.sign)).toEqual([-1, 1, 0]);
});

test('unlike types have no order', () => {
  expect(() => compare('1', 2)).toThrow('type str and one of type int');
  expect(() => compare([1], tuple([1]))).toThrow('type list and one of type tuple');
  expect(compare(NaN, 1)).toBeNaN();
});

test('equal keys are one key', () => {
  const pair = tuple([1, 2]);
  const mapping = new Map().set(1, 'one').set(pair, 'pair');
  expect([true, float(1), '1'].map((key) => storedKey(mapping, key))).toEqual([1, 1, '1']);
  expect(storedKey(mapping, tuple([1, 2]))).toBe(pair);
});
