import { fromPlain, toPlain } from './plain';
import { repr } from './print';
import { dict, float, tuple } from './value';

test('values become ordinary objects, with __proto__ as an ordinary key', () => {
  const plain = toPlain(
    dict({ list: tuple([float(1), null]) })
      .set(80, 2n ** 70n)
      .set('__proto__', dict({ x: 1 })),
  );
  expect(Object.entries(plain)).toEqual([
    ['80', 2n ** 70n],
    ['list', [1, null]],
    ['__proto__', { x: 1 }],
  ]);
  expect(plain.x).toBeUndefined();
});

test('ordinary objects become values', () => {
  const plain = { a: [1.5, 2n, undefined], gone: undefined, at: new Date(0), map: new Map([[1, Buffer.from('x')]]) };
  expect(repr(fromPlain(plain))).toBe("{'a': [1.5, 2, None], 'at': '1970-01-01T00:00:00.000Z', 'map': {1: b'x'}}");
});

test('what is not data is refused', () => {
  const circle = [];
  circle.push(circle);
  expect(() => fromPlain(circle)).toThrow('holds itself');
  expect(() => fromPlain({ run: () => 1 })).toThrow('a function is not data');
  expect(() => fromPlain([Promise.resolve()])).toThrow('await it');
});
