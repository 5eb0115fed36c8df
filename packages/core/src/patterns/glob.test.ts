import fc from 'fast-check';
import { isGlob, matchesGlob } from './glob';

test.each([
  ['web1', 'web1', true],
  ['web1', 'Web1', false],
  ['web*', 'web', true],
  ['*', '.a/b\nc', true],
  ['*.conf', 'a.conf.bak', false],
  ['a*b*c', 'abbcbc', true],
  ['?', '😀', true],
  ['??', '😀', false],
  ['[a-c]x', 'bx', true],
  ['[!a-c]', 'b', false],
  ['[^a]', '^', true],
  ['[]a]', ']', true],
  ['[!]]', 'a', true],
  ['[a-]', '-', true],
  ['[z-a]', 'm', false],
  ['[a', '[a', true],
  ['[!]', '[!]', true],
  ['a\\*', 'a\\b', true],
  ['{a,b}', 'a', false],
])('%j on %j gives %s', (pattern, text, expected) => {
  expect(matchesGlob(pattern, text)).toBe(expected);
});

test('many stars do not make it backtrack without end', () => {
  expect(matchesGlob(`${'*a'.repeat(200)}*b`, 'a'.repeat(5000))).toBe(false);
});

test('only stars, question marks and sets make a glob', () => {
  expect(['a*', 'a?', '[a]', 'a.b', '{a}'].map(isGlob)).toEqual([true, true, true, false, false]);
});

test('stars and question marks agree with the regex that they stand for', () => {
  const from = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(from('a', 'b', '*', '?'), from('a', 'b', '😀'), (pattern, text) => {
      const regex = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'u');
      expect(matchesGlob(pattern, text)).toBe(regex.test(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
