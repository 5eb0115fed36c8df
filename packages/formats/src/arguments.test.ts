import { repr } from '@brine/core';
import { parseArgument, parseArguments } from '.';

test('words that look like values become values', () => {
  const words = ['42', '1.0', 'no', 'None', '~', '010', '12:30', '"7"', '[1, two]', '{a: [on]}', '5 # five'];
  expect(repr(parseArguments(words).args)).toBe(
    "[42, 1.0, False, None, None, 10, 750, '7', [1, 'two'], {'a': [True]}, 5]",
  );
});

test.each([
  '',
  ' ',
  'a: b',
  '- a',
  'x #y',
  '#all',
  '[open',
  '*.conf',
  '|',
  '!',
  '---',
  '1_000',
  'a\n b',
  '2024-01-02',
  '20261225171644394445',
])('%j stays as typed', (word) => {
  expect(parseArgument(word)).toBe(word);
});

test('a keyword is a simple name before the first equals sign', () => {
  const { args, kwargs } = parseArguments(['n=5', 'e=', 'eq=a=b', 'größe.x-y=[1]', 'a b=c', 'a==b', '1a=2', 'k=a\nb']);
  expect(repr(kwargs)).toBe("{'n': 5, 'e': '', 'eq': 'a=b', 'größe.x-y': [1]}");
  expect(args).toEqual(['a b=c', 'a==b', '1a=2', 'k=a\nb']);
});
