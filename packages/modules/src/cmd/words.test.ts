import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { quoteWord, splitWords } from './words';

const words = fc.array(fc.string({ unit: fc.constantFrom(...'a=\'"\\ \n$`*;#~é') }), { minLength: 1 });

test('quotes and backslashes group, and nothing expands', () => {
  expect(splitWords(String.raw` a'b c'"d \" \$" e\ f '' $HOME`)).toEqual([String.raw`ab cd " \$`, 'e f', '', '$HOME']);
  expect(() => splitWords('echo "open')).toThrow('nothing closes');
});

test('quoted words split back into themselves', () => {
  const roundTrip = (given) => expect(splitWords(given.map(quoteWord).join(' '))).toEqual(given);
  fc.assert(fc.property(words, roundTrip), { seed: 1 });
});

test('a real shell reads quoted words back unchanged', () => {
  const given = fc.sample(words, { seed: 1, numRuns: 50 }).flat();
  const printed = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${given.map(quoteWord).join(' ')}`]);
  expect(printed.toString().split('\0').slice(0, -1)).toEqual(given);
});
