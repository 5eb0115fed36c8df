import fc from 'fast-check';
import { ScratchHost } from '../host.fixture';
import { IniDocument } from './document';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

async function edited(before, fun, args) {
  host.write({ 'out/f': before });
  const state = `ini.${fun} {name: @OUT@/f, ${args}}`;
  const [first, second] = await host.apply(state, state);
  expect(second.changes).toEqual({});
  return { ...first, after: host.read('out/f') };
}

test.each([
  [
    'spacing and line ends',
    '[a]\r\nx=1\r\n\r\n; about b\r\n[b]\r\n',
    '{a: {x: 2, z: 3}}',
    '[a]\r\nx=2\r\nz=3\r\n\r\n; about b\r\n[b]\r\n',
  ],
  [
    'indentation',
    '[core]\n\tbare = false\n',
    '{core: {bare: True, pager: less}}',
    '[core]\n\tbare = True\n\tpager = less\n',
  ],
  ['line ends that are a lone CR', '[a]\rx=1\r', '{a: {x: 2, z: 3}}', '[a]\rx=2\rz=3\r'],
  ['an example in a comment', '[a]\n;x = 1\nz = 2\n', '{a: {x: 5}}', '[a]\n;x = 1\nx = 5\nz = 2\n'],
  [
    'repeats and bare words',
    '[a]\nx = 1\nquick\nx = 2\ne =\n',
    '{a: {x: 3, e: 4}}',
    '[a]\nx = 1\nquick\nx = 3\ne = 4\n',
  ],
  ['continuations', '[a]\nx = 1\n  2\nz = 3\n', '{a: {x: "4\\n  5"}}', '[a]\nx = 4\n  5\nz = 3\n'],
  ['the top apart', '# about a\n[a]\nx = 1\n', '{x: 2}', 'x = 2\n\n# about a\n[a]\nx = 1\n'],
  ['another separator', 'Port\t22\n', '{Port: 23, X11: off}, separator: " "', 'Port\t23\nX11\tFalse\n'],
])('options_present keeps %s', async (_, before, sections, after) => {
  expect(await edited(before, 'options_present', `sections: ${sections}`)).toMatchObject({ result: true, after });
});

test("changes have Salt's shapes", async () => {
  const before = 't = 0\n[a]\nx = 1\nz = 2\n\n# about b\n[b]\nk =\n';
  expect((await edited(before, 'options_present', 'sections: {a: {x: 3}, c: {m: 4}}, strict: True')).changes).toEqual({
    t: { before: '0', after: null },
    a: { x: { before: '1', after: '3' }, z: { before: '2', after: null } },
    c: { before: null, after: { m: '4' } },
  });
  expect((await edited(before, 'options_absent', 'sections: {b: [k, no], t: null}')).changes).toEqual({
    b: { k: '' },
    t: '0',
  });
  expect(await edited(before, 'sections_absent', 'sections: [a]')).toMatchObject({
    changes: { a: { x: '1', z: '2' } },
    after: 't = 0\n# about b\n[b]\nk =\n',
  });
});

test.each(['{a: {x: "1\\nz = 2"}}', '{a: {"x = 1": 2}}', '{a: {"#x": 2}}', '{"a]\\n[b": {}}', '{a: {x: {deeper: 1}}}'])(
  '%s is refused',
  async (sections) => {
    expect(await edited('[a]\n', 'options_present', `sections: ${sections}`)).toMatchObject({
      result: false,
      after: '[a]\n',
    });
  },
);

test('the functions read what the states write', async () => {
  await host.call('ini.set_option', '@OUT@/f', '{t: 0, a: {x: 1, z: 2}}');
  expect((await host.call('ini.remove_option', '@OUT@/f', 'a', 'z')).value).toBe('2');
  expect((await host.call('ini.get_option', '@OUT@/f', 'None', 't')).value).toBe('0');
  expect((await host.call('ini.get_ini', '@OUT@/f')).value).toEqual({ t: '0', a: { x: '1' } });
});

test('any file is read without loss, and setting one option changes no other', () => {
  const line = fc.constantFrom(
    '[a]',
    '[b]',
    ' [a] ; c',
    'x = 1',
    '  x=2',
    '\tz = 3',
    'k =',
    '# x = 4',
    '',
    'word',
    '   more',
  );
  const optionsOf = (ini) => ['', 'a', 'b'].map((section) => Object.fromEntries(ini.options(section)));
  const property = fc.property(fc.array(line), fc.constantFrom('x', 'z', 'new'), (lines, key) => {
    const ini = new IniDocument(lines, '=');
    expect(ini.lines).toEqual(lines);
    const [top, a, b] = optionsOf(ini);
    ini.set('a', key, 'v');
    expect(optionsOf(new IniDocument(ini.lines, '='))).toEqual([top, { ...a, [key]: 'v' }, b]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
