import { float, int, repr } from '@brine/core';
import fc from 'fast-check';
import { dumpJson, dumpYaml, parseJson, parseYaml } from '.';

const RUNS = { seed: 1, numRuns: 500 };
const awkward = fc.constantFrom(...' \n\t\r:#-?,[]{}\'"\\*&!|>%~=.01é🌍\x1b\x85', 'word ', 'yes', '<<', '---', ': ');
const text = fc.oneof(
  fc.string({ unit: awkward, maxLength: 4 }),
  fc.string({ unit: awkward, size: 'medium' }),
  fc.string(),
);
const scalar = fc.oneof(
  text,
  fc.constantFrom(null, true, false),
  fc.bigInt().map(int),
  fc.integer(),
  fc.double().map(float),
);

function values(leaf, key) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      leaf,
      fc.array(tie('value'), { maxLength: 4 }),
      fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map((entries) => new Map(entries)),
    ),
  })).value;
}

test('YAML reads back as it was, in every style', () => {
  const options = fc.record({
    flow: fc.constantFrom(true, false, null),
    width: fc.constantFrom(10, 80),
    indent: fc.constantFrom(2, 4),
    allowUnicode: fc.boolean(),
  });
  const anyValue = values(
    fc.oneof(scalar, fc.uint8Array({ maxLength: 80, size: 'max' })),
    fc.oneof(text, fc.integer()),
  );
  const property = fc.property(anyValue, options, (value, style) => {
    expect(repr(parseYaml(dumpYaml(value, style), 'a.yaml'))).toBe(repr(value));
  });
  fc.assert(property, RUNS);
});

test('flow YAML that a template pastes under a key, unindented, reads back as it was', () => {
  const property = fc.property(values(scalar, text), (value) => {
    const pasted = `id:\n  test.nop:\n    - data: ${dumpYaml([value], { flow: true, width: 10 })}    - last: 1\n`;
    expect(repr(parseYaml(pasted, 'a.sls'))).toBe(`{'id': {'test.nop': [{'data': [${repr(value)}]}, {'last': 1}]}}`);
  });
  fc.assert(property, RUNS);
});

test('JSON reads back as it was', () => {
  const options = fc.record({ indent: fc.constantFrom(null, 0, 2), ensureAscii: fc.boolean() });
  const property = fc.property(values(scalar, text), options, (value, style) => {
    expect(repr(parseJson(dumpJson(value, style), 'a.json'))).toBe(repr(value));
  });
  fc.assert(property, RUNS);
});
