import { describeError, repr } from '@brine/core';
import fc from 'fast-check';
import { LIMITS, parseYaml, parseYamlDocument, parseYamlFragment, placeAt, TextError } from '..';

const read = (text) => repr(parseYaml(text, 'a.sls'));

function refusal(text) {
  try {
    parseYaml(text, 'a.sls');
  } catch (error) {
    if (error instanceof TextError) return error;
    throw error;
  }
  throw new Error('the text was accepted');
}

describe('values', () => {
  test.each([
    ['[yes, Off, TRUE, y, n, tRUE, "yes"]', "[True, False, True, 'y', 'n', 'tRUE', 'yes']"],
    ['[~, null, NULL, None, ""]', "[None, None, None, 'None', '']"],
    ['[0644, 00, 089, -010, 0x1F, 0b11, 0o7, +5, 1_000, -0]', "[644, 0, '089', -8, 31, 3, '0o7', 5, 1000, 0]"],
    ['[12:30, 1:30.5, 09:30, 8080:80]', "[750, 90.5, '09:30', '8080:80']"],
    ['[1.0, 1.10, .5, 1e3, 1.0e+3, -.inf, .nan, 1.2.3]', "[1.0, 1.1, 0.5, '1e3', 1000.0, -inf, nan, '1.2.3']"],
    ['20261225171644394445', '20261225171644394445'],
    ['2031-07-04', "'2031-07-04'"],
    ['[!!str 1.10, !!int "42", !!float 3, !!bool "on", !!binary aGk=]', "['1.10', 42, 3.0, True, b'hi']"],
    ['[!!set {a, b}, !!pairs [a: 1], !<tag:yaml.org,2002:str> 1]', "[['a', 'b'], [('a', 1)], '1']"],
    ['{2: a, "2": b, 1: c, __proto__: d}', "{2: 'a', '2': 'b', 1: 'c', '__proto__': 'd'}"],
    ['', 'None'],
    ['# nothing\n---\n...\n', 'None'],
  ])('%j is %s', (text, expected) => {
    expect(read(text)).toBe(expected);
  });

  test('merged keys come first, the last base before the others, and written keys win', () => {
    const text = '- &a {x: 1, y: 1}\n- &b {z: 1}\n- {y: 2, <<: [*a, *b], "<<": 3}';
    expect(repr(parseYaml(text, 'a.sls')[2])).toBe("{'z': 1, 'x': 1, 'y': 2, '<<': 3}");
  });

  test('a block scalar that ends a file has its newline, and one that ends a fragment does not', () => {
    expect(parseYaml('a: |\n  x', 'a.sls').get('a')).toBe('x\n');
    expect(parseYamlFragment('a: |\n  x', 'a.sls').get('a')).toBe('x');
    expect(parseYamlFragment('a: |\n  x\n', 'a.sls').get('a')).toBe('x\n');
  });
});

describe('layouts that only YAML 1.1 allows', () => {
  const layouts = [
    ['a:\n  b: [\n    1,\n  ]\n', "{'a': {'b': [1]}}"],
    ['a:\n  - b: {c: one\n  two, # why "not\nd: 2\n}\n', "{'a': [{'b': {'c': 'one two', 'd': 2}}]}"],
    ["a:\n  b: 'one\n\ntwo''s\n# three'\n", `{'a': {'b': "one\\ntwo's # three"}}`],
    ['a: "one\\\ntwo \\" ["\n', `{'a': 'onetwo " ['}`],
    ['a:\t[1,\n\t2]\n', "{'a': [1, 2]}"],
    ['a: # why\n|\n  text\n', "{'a': 'text\\n'}"],
    ['a: "x"#why\nb: [-]\n', "{'a': 'x', 'b': ['-']}"],
    ['a: &k x\n*k: 1\n', "{'a': 'x', 'x': 1}"],
    ['a: |\n  "[\n  b: {\nc: it\n  "s\nd: [\n]\n', `{'a': '"[\\nb: {\\n', 'c': 'it "s', 'd': []}`],
  ];

  test.each(layouts)('%j', (text, expected) => {
    expect(read(text)).toBe(expected);
  });

  test.each(layouts)('%j with CRLF, a byte-order mark and no last newline', (text, expected) => {
    expect(read(`\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`)).toBe(expected);
  });
});

test('offsets point into the text as it was written', () => {
  const text = 'base: &b {port: 1}\nlist: [\none,\n"two"\n]\nlast:\n  <<: *b\n  1.0: x\n';
  const { value, offsetOf } = parseYamlDocument(text, 'a.sls');
  expect(offsetOf(value, 'last')).toBe(text.indexOf('last'));
  expect(offsetOf(value.get('list'), 1)).toBe(text.indexOf('"two"'));
  expect(offsetOf(value.get('last'), 'port')).toBe(text.indexOf('port'));
  expect(offsetOf(value.get('last'), 1)).toBe(text.indexOf('1.0'));
  expect(offsetOf(value, 'absent')).toBeUndefined();
  expect(placeAt(text, text.indexOf('1.0'), 'a.sls')).toEqual({ file: 'a.sls', line: 8, column: 3 });
});

describe('errors', () => {
  test.each([
    ['a: 1\nb: 2\n"a": 3', 3, "the key 'a' appears twice in one mapping: here and at line 1"],
    ['1: a\ntrue: b', 2, 'appears twice'],
    ['- &a {x: 1}\n- &b {x: 2}\n- <<: [*a, *b]', 1, 'appears twice'],
    ['a:\n\tb: 1', 2, 'a tab indents this line'],
    ['a: *.conf', 1, 'starts with * must be in quotes'],
    ['base:\n  *:\n    - web', 2, 'starts with * must be in quotes'],
    ['a: * * * * *', 1, 'starts with * must be in quotes'],
    ['a:\n  *.example.com: 1', 2, 'starts with * must be in quotes'],
    ['a: @daily', 1, 'starts with @ must be in quotes'],
    ['a: !secret x', 1, 'the tag !secret is not supported'],
    ['a: !!python/tuple [1]', 1, 'the tag !!python/tuple is not supported'],
    ['a: !!int x', 1, "'x' is not a valid !!int"],
    ['a: echo note: hi', 1, 'a value that holds ": " must be in quotes'],
    ['a:\n    b: 1\n  c: 2', 3, 'does not line up'],
    ['a:\n  file.managed\n    - name: x', 3, 'the one above lacks its colon'],
    ['a: 1\nb\nc: 2', 2, 'expected "key: value"'],
    ['a: - b', 1, 'a list must start on the line below'],
    ['a: "x" y', 1, 'text follows the closing quote'],
    ['a: "\\d+"', 1, 'no known escape'],
    ['a: \x1b[0m', 1, 'a control character'],
    ['a: [1,\nb: 2\n', 1, 'this [ is never closed'],
    ['a: "x\nb: 2\nc: "y"\n', 3, 'the " on line 1 is still open'],
    ['a: {{ b }}', 1, 'template syntax'],
    ['{% if a %}\nb: 1', 1, 'template syntax'],
    ['a: 1\n: 2', 2, 'the key before this colon is empty'],
    ['a: &port 1\nb: *prot', 2, "did you mean 'port'?"],
    ['a: &x 1\nb: &x 2', 2, 'already set on line 1'],
    ['a: &x [*x]', 1, 'inside the value that it stands for'],
    ['<<: 1', 1, '<< merges a mapping'],
    ['---\na: 1\n---\nb: 2', 3, 'a second document'],
    ['---\n---\nb: 2', 2, 'a second document'],
  ])('%j fails on line %d: %s', (text, line, message) => {
    expect(refusal(text)).toMatchObject({ message: expect.stringContaining(message), place: { line } });
  });

  test('an error shows its line, whatever the line ends are', () => {
    expect(describeError(refusal('\uFEFFa: @x\r\nb: 1\r\n'))).toBe(
      'a.sls:1:4: a value that starts with @ must be in quotes\n    a: @x\n       ^',
    );
  });

  test('any text is either read or refused at a place in it', () => {
    const token = fc.constantFrom(...'a|: |- |\n|\r\n|  |\t|[|]|{|}|,|"|\'|\\|#|>|&a |*a|? |<<|---|!!int '.split('|'));
    const property = fc.property(fc.string({ unit: token, maxLength: 16 }), (text) => {
      try {
        parseYaml(text, 'a.sls');
        return true;
      } catch (error) {
        return error instanceof TextError && error.offset >= 0 && error.offset <= text.length;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe('limits', () => {
  const nested = (depth, inner = '1') => '['.repeat(depth) + inner + ']'.repeat(depth);

  test('depth, also through an alias', () => {
    expect(read(nested(LIMITS.depth))).toBe(nested(LIMITS.depth));
    expect(refusal(nested(LIMITS.depth + 1)).message).toContain('nested deeper');
    expect(refusal('- '.repeat(100_000)).message).toContain('nested deeper');
    expect(refusal(`- &a ${nested(150)}\n- ${nested(150, '*a')}`).message).toContain('nested deeper');
  });

  test('aliases that multiply values or text', () => {
    const levels = Array.from({ length: 9 }, (_, level) => `- &a${level + 1} [${`*a${level},`.repeat(9)}]`);
    expect(refusal(['- &a0 x', ...levels].join('\n')).message).toContain('aliases expand');
    expect(refusal(`- &a ${'x'.repeat(100_000)}\n${'- *a\n'.repeat(1000)}`).message).toContain('aliases expand');
  });

  test('length', () => {
    expect(refusal('#'.repeat(LIMITS.length + 1)).message).toContain(`the limit is ${LIMITS.length}`);
  });
});
