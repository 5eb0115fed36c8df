import fc from 'fast-check';
import { TextFile } from './text-file';

const SEEDED = { seed: 7, numRuns: 500 };
const bytesOf = (latin1) => Buffer.from(latin1, 'latin1');
const pieces = fc.constantFrom(
  'a',
  '\n',
  '\r\n',
  '\r',
  '\xe9',
  '\xc3\xa9',
  '\xed\xb2\x80',
  '\xf0\x90\x82\x80',
  '\xf0\x9f',
);
const contents = fc.array(pieces, { maxLength: 30 }).map((list) => list.join(''));

test('putting a line in changes no byte of the others', () => {
  const property = fc.property(contents, fc.nat(), (written, place) => {
    const { lines } = new TextFile(bytesOf(written));
    fc.pre(lines.length > 0);
    const edited = new TextFile(bytesOf(written)).withLines(lines.toSpliced(place % lines.length, 0, 'NEW'));
    expect(edited.toString('latin1').replace(/NEW\r?\n/, '')).toBe(written);
  });
  fc.assert(property, SEEDED);
});

test('the same lines are the same bytes', () => {
  const property = fc.property(fc.oneof(contents.map(bytesOf), fc.uint8Array().map(Buffer.from)), (bytes) => {
    const file = new TextFile(bytes);
    expect(file.withLines(file.lines)).toEqual(bytes);
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['a\r\nb\r\n', ['a', 'x', 'b'], 'a\r\nx\r\nb\r\n'],
  ['a\r\nb', ['a', 'b', 'x'], 'a\r\nb\r\nx\r\n'],
  ['a\nb', ['x', 'b'], 'x\nb'],
  ['\xef\xbb\xbfa\n', ['x', 'a'], '\xef\xbb\xbfx\na\n'],
  ['a\n\r\n\n', ['', ''], '\r\n\n'],
  ['a\n', [], ''],
])('%j with the lines %j is %j', (before, lines, after) => {
  expect(new TextFile(bytesOf(before)).withLines(lines).toString('latin1')).toBe(after);
});

test.each(['a\nb', 'a\rb'])('%j is refused as a line', (line) => {
  expect(() => new TextFile().withLines([line])).toThrow('holds a line break');
});
