import fc from 'fast-check';
import { Packr } from 'msgpackr';
import { decode, encode, encodedOnce, MAX_DATA_DEPTH } from './codec';
import { repr } from './print';
import { dict, float, int, Opaque, tuple } from './value';

const scalar = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.string({ unit: 'grapheme' }),
  fc.bigInt({ min: -(2n ** 200n), max: 2n ** 200n }).map(int),
  fc.maxSafeInteger(),
  fc.double().map(float),
  fc.integer().map(float),
  fc.uint8Array(),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.array(tie('value')),
    fc.array(fc.tuple(fc.oneof(fc.string(), fc.integer()), tie('value'))).map((entries) => new Map(entries)),
  ),
}));

test('every value comes back with its types and order', () => {
  fc.assert(
    fc.property(value, (original) => repr(decode(encode(original))) === repr(original)),
    { seed: 1, numRuns: 300 },
  );
});

test('an object comes back as a mapping without its undefined fields', () => {
  expect(repr(decode(encode({ a: 1, b: undefined, c: tuple([1]) })))).toBe("{'a': 1, 'c': [1]}");
});

test('__proto__ is an ordinary key', () => {
  expect(repr(decode(encode(new Map([['__proto__', 1]]))))).toBe("{'__proto__': 1}");
});

test('a subclass of Map keeps its entries', () => {
  class Watched extends Map {}
  expect(repr(decode(encode(new Watched([['a', 1]]))))).toBe("{'a': 1}");
});

test('what is not data is refused when it is sent', () => {
  class Macro extends Opaque {
    typeName = 'macro';
  }
  const loop = [];
  loop.push(loop);
  expect(() => encode([new Macro()])).toThrow('type macro is not data');
  expect(() => encode(loop)).toThrow('contains itself');
  expect(repr(decode(encode(dict({ still: 'works' }))))).toBe("{'still': 'works'}");
});

test.each([[new Set([1])], [/x/], [new Error('x')], [new Date(0)], [{ record: 1 }], [undefined]])(
  "msgpackr's own extension for %p is refused",
  (foreign) => {
    expect(() => decode(new Packr({ moreTypes: true }).pack([foreign]))).toThrow(/does not use|undefined/);
  },
);

test('nesting past the limit is refused', () => {
  const nested = (depth) => Buffer.concat([Buffer.alloc(depth, 0x91), Buffer.of(0)]);
  expect(() => decode(nested(MAX_DATA_DEPTH))).not.toThrow();
  expect(() => decode(nested(MAX_DATA_DEPTH + 1))).toThrow('nested more than');
  expect(() => decode(nested(1_000_000))).toThrow('not valid msgpack');
});

test('data that would fill the memory is refused before it is decoded, and large text is not mistaken for it', () => {
  const emptyMappings = Buffer.concat([Buffer.of(0xdd, 0, 0x20, 0, 0), Buffer.alloc(0x200000, 0x80)]);
  expect(() => decode(emptyMappings)).toThrow('over 1000000 lists and mappings');
  const lookalikes = [Buffer.alloc(0x200000, 0x80), 'é'.repeat(0x200000), 0.5, -200, 70_000, 2n ** 80n];
  expect(decode(encode(lookalikes))).toHaveLength(lookalikes.length);
});

test('fields that are encoded once give the same bytes wherever they go, and can still be read', () => {
  const texts = fc.array(
    fc.oneof(
      scalar,
      fc.nat(300_000).map((length) => 'x'.repeat(length)),
    ),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(texts, scalar, (value, after) => {
      const fields = { value, retcode: 0, outputter: undefined };
      const once = encodedOnce(fields);
      expect(once.value).toBe(value);
      expect(encode({ results: [once, once], after }).equals(encode({ results: [fields, fields], after }))).toBe(true);
      expect(encode({ ...once, retcode: 1 }).equals(encode({ ...fields, retcode: 1 }))).toBe(true);
    }),
    { seed: 1, numRuns: 100 },
  );
});
