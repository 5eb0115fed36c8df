import { BrineError } from '@brine/core';
import fc from 'fast-check';
import { formatLine, parseLine } from './apt-sources';
import { formatKeys, parseKeys } from './openpgp';
import { parseSections, withSettings } from './yum-repos';

const settings = { seed: 7, numRuns: 200 };
const word = fc.stringMatching(/^[\w./-]{1,8}$/);

test("a source's line reads back as it was written", () => {
  const source = fc.record({
    disabled: fc.boolean(),
    type: fc.constantFrom('deb', 'deb-src'),
    options: fc.array(fc.tuple(word, word)).map((pairs) => new Map(pairs)),
    uri: fc.constantFrom('file:/a', 'https://[::1]:8/a=b', 'cdrom:[Disc 1]/'),
    dist: word,
    comps: fc.array(word),
    comment: fc.constantFrom('', 'a # [b]'),
  });
  fc.assert(
    fc.property(source, (written) => void expect(parseLine(formatLine(written))).toEqual(written)),
    settings,
  );
  expect(parseLine('# deb packages come from here')).toBeUndefined();
});

test('any bytes are either keys that survive both forms, or refused', () => {
  const key = fc.uint8Array({ maxLength: 150 }).map((body) => Buffer.of(0xc6, body.length, ...body));
  const bytes = fc.tuple(key, fc.uint8Array({ maxLength: 4 })).map((parts) => Buffer.concat(parts));
  let accepted = 0;
  fc.assert(
    fc.property(bytes, fc.constantFrom('a.gpg', 'a.asc'), (data, path) => {
      let keys;
      try {
        keys = parseKeys(data, path);
      } catch (error) {
        return void expect(error).toBeInstanceOf(BrineError);
      }
      accepted++;
      expect(parseKeys(formatKeys(keys, path), path)).toEqual(keys);
    }),
    settings,
  );
  expect(accepted).toBeGreaterThan(10);
});

test("a repository's settings read back as they were set, and its neighbour's stay", () => {
  const lines = ['[a]', 'one = 1', '  more', '# why', 'two=2', '', '[b]', 'one=b'];
  const value = fc.array(fc.constantFrom('x', '[c]', 'k=v'), { maxLength: 3 }).map((parts) => parts.join('\n'));
  const valuesOf = ({ settings }) => Object.fromEntries([...settings].map(([key, setting]) => [key, setting.value]));
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('one', 'two', 'three'), value), (wanted) => {
      const edited = withSettings(lines, parseSections(lines)[0], new Map(Object.entries(wanted)), []);
      const expected = Object.entries({ one: '1\nmore', two: '2', ...wanted }).filter(([, text]) => text !== '');
      expect(parseSections(edited).map(valuesOf)).toEqual([Object.fromEntries(expected), { one: 'b' }]);
    }),
    settings,
  );
});
