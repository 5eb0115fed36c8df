import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const onFile = (state) => `file.${state.replace('{', '{name: @OUT@/f, ')}`;
const held = (name = 'f') => fs.readFileSync(`${host.out}/${name}`, 'latin1');

describe('an edit keeps line ends, stray bytes, the mode and a link', () => {
  test.each([
    ['append {text: z}', 'a=1|#b=2|\xe9|z|'],
    ['prepend {text: z}', 'z|a=1|#b=2|\xe9|'],
    ['replace {pattern: "^a=.*$", repl: a=2}', 'a=2|#b=2|\xe9|'],
    ['line {mode: ensure, content: z, after: 1$}', 'a=1|z|#b=2|\xe9|'],
    ['blockreplace {marker_start: S, marker_end: E, content: z, insert_after_match: b}', 'a=1|#b=2|S|z|E|\xe9|'],
    ['comment {regex: ^a=1$}', '#a=1|#b=2|\xe9|'],
    ['uncomment {regex: ^b=2$}', 'a=1|b=2|\xe9|'],
    ['keyvalue {key: a, value: 5}', 'a=5|#b=2|\xe9|'],
  ])('%s', async (state, after) => {
    const saved = (lines) => `\xef\xbb\xbf${lines.replaceAll('|', '\r\n')}`;
    fs.writeFileSync(`${host.out}/real`, saved('a=1|#b=2|\xe9|'), { encoding: 'latin1', mode: 0o600 });
    fs.symlinkSync('real', `${host.out}/f`);
    const [first, second] = await host.apply(onFile(state), onFile(state));
    expect([first.result, second.result, second.changes]).toEqual([true, true, {}]);
    expect([held('real'), fs.statSync(`${host.out}/real`).mode & 0o777]).toEqual([saved(after), 0o600]);
  });
});

test.each([
  ['append {text: ["a = 1", "b  c\\nd", b]}', 'a=1\n b c\nd\n', 'a=1\n b c\nd\nb\n'],
  ['append {text: "a+(", ignore_whitespace: false}', 'x\n', 'x\na+(\n'],
  ['replace {pattern: "\\r$", repl: ""}', 'a\r\nb\r\n', 'a\nb\n'],
  ["replace {pattern: a, repl: 'C:\\x', backslash_literal: true}", 'a', 'C:\\x'],
  ['replace {pattern: ^z, repl: y, flags: [], append_if_not_found: true}', 'a', 'a\ny\n'],
  ['line {mode: delete, match: b}', 'a\nb', 'a\n'],
  ['line {mode: insert, location: end, content: z}', 'a\n', 'a\nz\n'],
  ['line {mode: ensure, after: a, content: z}', '  a', '  a\n  z'],
  ['line {mode: ensure, after: a, before: c, content: z}', 'a\nb\nc\n', 'a\nz\nc\n'],
  ['line {mode: replace, match: a, content: "a\\nb"}', 'a 1\n', 'a\nb\n'],
  ['comment {regex: "(?i).*A|b", char: "//"}', 'xa\n//a\nb\n', '//xa\n//a\n//b\n'],
  ['keyvalue {key: a, value: 3, uncomment: "#"}', '#a=1\na=2\n#a=4\n', 'a=3\n#a=4\n'],
  ['keyvalue {key: a, value: 3, count: -1}', 'a=1\na=2', 'a=3\na=3\n'],
  ['blockreplace {marker_start: "##", marker_end: "##", content: z}', '##\nold\n##\n', '##\nz\n##\n'],
])('%s makes %j into %j, and then rests', async (state, before, after) => {
  host.write({ 'out/f': before });
  expect(await host.apply(onFile(state), onFile(state))).toMatchObject([{ result: true }, { result: true }]);
  expect(held()).toBe(after);
});

test.each([
  ['append {}', 'a\n', 'one of text, source and sources'],
  ['append {text: x}', '\xff\xfea\0', 'UTF-16'],
  ['append {source: salt://none}', 'a\n', 'not found'],
  ['replace {pattern: a, repl: b}', 'a\0', 'binary'],
  ["replace {pattern: a, repl: '\\2'}", 'a', "no group '2'"],
  ['replace {pattern: a, repl: b, backup: /../g}', 'a', 'an ending such as .bak'],
  ['line {mode: ensure, after: a, before: d, content: z}', 'a\nb\nc\nd\n', 'more than one line between'],
  ['keyvalue {key: a, value: "1\\nb=2"}', 'a=0\n', 'holds a line break'],
  ['blockreplace {marker_start: S, marker_end: E}', 'S\nmine\nS\nE\n', 'starts on line 1 has no marker_end'],
  ['blockreplace {marker_start: S, marker_end: E, content: "E\\nx"}', 'S\nE\n', 'holds the marker_end'],
  ['decode {encoded_data: "not base64!"}', 'a', 'not base64'],
  ['patch {source: @OUT@/f, options: -o x}', 'a', 'cannot be given'],
  ['patch {source: @OUT@/f}', '', 'is empty'],
])('%s fails on %j, and leaves it alone', async (state, before, message) => {
  host.write({ 'out/f': Buffer.from(before, 'latin1') });
  const failure = [{ result: false, comment: expect.stringContaining(message) }];
  expect(await host.predict(onFile(state))).toMatchObject(failure);
  expect(await host.apply(onFile(state))).toMatchObject(failure);
  expect([held(), fs.readdirSync(host.out)]).toEqual([before, ['f']]);
});

test('of parallel edits, each that succeeds is in the file', async () => {
  host.write({ 'out/f': '' });
  const words = ['a', 'b', 'c', 'd'];
  const results = await host.apply(...words.map((word) => onFile(`append {text: ${word}, parallel: true}`)));
  const succeeded = results.filter(({ result }) => result).map(({ __id__: id }) => words[id.slice(1)]);
  expect(held().trim().split('\n').sort()).toEqual(succeeded.sort());
});

test('each block gets the accumulators that lead to it', async () => {
  host.write({ 'out/f': '' });
  const block = (mark) =>
    onFile(`blockreplace {marker_start: <${mark}, marker_end: ${mark}>, append_if_not_found: true}`);
  await host.apply(
    'file.accumulated {name: one, filename: @OUT@/f, text: [x, y, x], require_in: [{file: s2}]}',
    'file.accumulated {name: two, filename: @OUT@/f, text: z, watch_in: [{file: s3}]}',
    block('A'),
    block('B'),
  );
  expect(held()).toBe('<A\nx\ny\nA>\n<B\nz\nB>\n');
});
