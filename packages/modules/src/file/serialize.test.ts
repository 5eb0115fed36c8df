import { dict } from '@brine/core';
import fc from 'fast-check';
import { ScratchHost } from '../host.fixture';
import { dumpIni, parseIni } from './serializers/ini';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const serialize = async (args) => (await host.apply(`file.serialize {name: @OUT@/f, ${args}}`))[0];

test.each([
  ['serializer: toml, dataset: {t: {f: 1.0, l: [1, a]}, n: 1}', 'n = 1\n\n[t]\nf = 1.0\nl = [ 1, "a" ]\n\n'],
  [
    'serializer: configparser, dataset: {s: {K: "a\\nb"}, DEFAULT: {t: true}}',
    '[DEFAULT]\nt = True\n\n[s]\nk = a\n\tb\n\n\n',
  ],
  ['formatter: python, dataset: {b: [null], a: 1.0}', "{'a': 1.0, 'b': [None]}\n"],
  [
    'formatter: JSON, dataset: {b: 1, a: 2}, serializer_opts: [{indent: null}, {sort_keys: false}]',
    '{"b": 1, "a": 2}\n',
  ],
  ['dataset_pillar: app:ports', '- 80\n'],
])('%s', async (args, written) => {
  host.pillar.set('app', dict({ ports: [80] }));
  await serialize(args);
  expect(host.read('out/f')).toBe(written);
});

test('a merge reports each value that it changes, unless that is to be hidden', async () => {
  host.write({ 'out/f': 'a: {x: 1, y: 1}' });
  const { changes } = await serialize('merge_if_exists: true, dataset: {a: {y: 2}, b: 3}');
  expect(changes).toEqual({ diff: { a: { y: { old: 1, new: 2 } }, b: { old: '<_null_>', new: 3 } } });
  const hidden = await serialize('merge_if_exists: true, dataset: {b: 4}, show_changes: false');
  expect(hidden.changes).toEqual({ diff: '<show_changes=False>' });
});

test('a merge that adds nothing keeps the comments, and still corrects the mode', async () => {
  host.write({ 'out/f': '# mine\na: 1\n' });
  expect((await serialize('merge_if_exists: true, dataset: {a: 1}, mode: 400')).changes).toEqual({ mode: '0400' });
  expect(host.read('out/f')).toBe('# mine\na: 1\n');
});

test.each([
  ['json', '{"a": ', '/f'],
  ['json', '[1]', 'no mapping'],
  ['yaml', 'mode: 0644\n', 'holds 0644'],
  ['toml', 'a = 1\nsecret = hunter2', 'line 2'],
  ['toml', 'a = 2020-01-01', 'date or time'],
  ['ini', '[s]\na = 1\nA = 2\n', '/f:3'],
  ['python', '{}', 'cannot read'],
])('a merge into the %s %j fails, and leaves it alone', async (format, before, message) => {
  host.write({ 'out/f': before });
  const { result, comment } = await serialize(`serializer: ${format}, merge_if_exists: true, dataset: {s: {k: v}}`);
  expect([result, comment, host.read('out/f')]).toEqual([false, expect.stringContaining(message), before]);
  expect(comment).not.toContain('hunter2');
});

test.each(['\n', '\r\n', '\r'])('an INI file whose lines end in %j is read whole', (end) => {
  expect(parseIni(['[s]', 'a = 1', '  2', '; note', 'b: 3'].join(end), 'f')).toEqual(
    dict({ s: dict({ a: '1\n2', b: '3' }) }),
  );
});

test('no value can add an option or a section to an INI file', () => {
  const value = fc.array(fc.constantFrom('a', '=', '\n', '\r', '[t]', ' ', '#')).map((list) => list.join(''));
  const property = fc.property(value, (given) => {
    const read = parseIni(dumpIni(dict({ s: dict({ k: given, last: 1 }) })), 'f');
    expect([[...read.keys()], [...read.get('s').keys()]]).toEqual([['s'], ['k', 'last']]);
  });
  fc.assert(property, { seed: 7 });
});
