import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { expectRefusal } from './expectations';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  const roots = { file_roots: { base: [fleet.path('salt')], dev: [fleet.path('dev')] } };
  fleet.configure('master', 'master', {
    interface: '127.0.0.1',
    ret_port: fleet.returnPort,
    auto_accept: true,
    ...fleet.roots,
    ...roots,
  });
  fleet.configureMinion('local', { id: 'web1', file_client: 'local', ...fleet.roots, ...roots });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
});
afterAll(() => fleet.remove());
beforeEach(() => {
  for (const folder of ['salt', 'dev', 'out']) fs.rmSync(fleet.path(folder), { recursive: true, force: true });
  fleet.write({ 'out/.keep': '', 'salt/top.sls': "base: {'*': [s]}", 'salt/s.sls': fileState('a') + fileState('b') });
});

const fileState = (id, more = '') =>
  `${id}:\n  file.managed: [name: ${fleet.path('out', id)}, contents: ${id}${more}]\n`;
const script = (body, fields = '') =>
  `export default { consumes: ['file.managed'], emits: ['file.managed'], ${fields}\nasync transform(states, { grains, pillar, call }) { ${body} } };`;
const appending = (text, fields) =>
  script(
    `const end = ${text};
    return { update: states.map((s) => ({ ...s, args: { ...s.args, contents: s.args.contents + end } })) };`,
    fields,
  );
const put = (name, text) => fleet.write({ [`salt/_transforms/${name}`]: text });
const made = () => fs.readdirSync(fleet.path('out')).filter((name) => name !== '.keep');

const WAYS = {
  'through the master': (...args) => fleet.salt('web1', ...args),
  masterless: (...args) => fleet.saltCall('local', ...args),
};

describe.each(Object.entries(WAYS))('there is no way round, %s', (_, run) => {
  beforeEach(() => {
    put('one.mjs', appending("'-master'"));
    put('two.mjs', appending("'-minion'", "stage: 'minion',"));
  });

  test.each([
    ['a highstate', () => ['state.highstate']],
    ['state.sls', () => ['state.sls', 's']],
    ['state.sls_id', () => ['state.sls_id', 'a', 's']],
    ['state.single', () => ['state.single', 'file.managed', fleet.path('out/a'), 'contents=a', 'transforms=False']],
    ['state.high', () => ['state.high', `{${fileState('a').replace(/\n {2}(.*)\n/, ' {$1}')}}`]],
  ])('for %s', async (_, args) => {
    await run(...args());
    expect(fleet.read('out/a')).toBe('a-master-minion\n');
  });

  test.each(['one', 'two'])(
    'and %s reads the true value of a grain that is looked up only when asked for',
    async (name) => {
      put(`${name}.mjs`, appending('`-${grains.locale_info.timezone}`', name === 'two' ? "stage: 'minion'," : ''));
      expect(await run('state.apply')).toMatchObject({ stderr: '' });
      expect(fleet.read('out/a')).toContain(`-${execFileSync('date', ['+%Z']).toString().trim()}`);
    },
  );

  test('for a dry run', async () => {
    fleet.write({ 'out/a': 'old\n' });
    expect((await run('state.apply', 'test=True')).stdout).toContain('+a-master-minion');
    expect(fleet.read('out/a')).toBe('old\n');
  });

  test('for delayed renders, whose callers may be updated and whose includes run once', async () => {
    const calling = (block) => `, delayed_render: [block: ${block}]`;
    fleet.write({
      'salt/common.sls': fileState('c'),
      'salt/s.sls': `include: [common]\n${fileState('a', calling('outer'))}#!delayed_block outer
include: [common]\n${fileState('b', `${calling('inner')}, require: [c]`)}#!delayed_block inner
${fileState('d')}#!end_delayed_block\n#!end_delayed_block\n`,
    });
    expect(await run('state.apply')).toMatchObject({ code: 0 });
    expect(made().map((id) => fleet.read(`out/${id}`))).toEqual([...'abcd'].map((id) => `${id}-master-minion\n`));
  });

  test('by transforms=False, which only shows what came before', async () => {
    expectRefusal(await run('state.apply', 'transforms=False'), 1, "state.apply has no argument 'transforms'");
    expect(made()).toEqual([]);
    const firstOf = async (...args) => Object.values(JSON.parse((await run('--out=json', ...args)).stdout))[0][0];
    expect(await firstOf('state.show_lowstate')).toMatchObject({
      contents: 'a-master-minion',
      __transforms__: ['one', 'two'],
    });
    const written = await firstOf('state.show_lowstate', 'transforms=False');
    expect([written.contents, written.__transforms__]).toEqual(['a', undefined]);
  });
});

describe('a cached catalog', () => {
  test('meets each transform that is added, edited or removed, and what that imports', async () => {
    const applied = async () => (await fleet.salt('web1', 'state.apply')) && fleet.read('out/a').trim();
    expect(await applied()).toBe('a');
    put('t.js', `let runs = 0; import { mark } from './lib/mark.mjs';\n${appending('mark + ++runs')}`);
    put('lib/mark.mjs', "export const mark = '-x';");
    expect([await applied(), await applied()]).toEqual(['a-x1', 'a-x2']);
    put('lib/mark.mjs', "export const mark = '-y';");
    expect(await applied()).toBe('a-y1');
    put(
      't.js',
      appending("'-' + await call('grains.get', 'id')", "stage: 'minion',").replace(
        'export default',
        'module.exports =',
      ),
    );
    expect(await applied()).toBe('a-web1');
    fs.rmSync(fleet.path('salt/_transforms/t.js'));
    expect(await applied()).toBe('a');
  });
});

test('those of base apply in every environment, beside its own', async () => {
  put('t.mjs', appending("'-base'", 'priority: 1,'));
  put('same.mjs', appending("'-same'", 'priority: 3,'));
  fleet.write({
    'dev/s.sls': `${fileState('b')}part:\n  concat.fragment: [target: ${fleet.path('out/c')}, source: salt://part]`,
    'dev/part': 'of dev',
    'dev/_transforms/t.mjs': appending("'-dev'", 'priority: 2,'),
    'dev/_transforms/same.mjs': fleet.read('salt/_transforms/same.mjs'),
  });
  await fleet.salt('web1', 'state.apply', 's');
  await fleet.salt('web1', 'state.apply', 's', 'saltenv=dev');
  expect(made().map((id) => fleet.read(`out/${id}`))).toEqual([
    'a-base-same\n',
    'b-base-dev-same\n',
    'of dev\n-base-dev-same\n',
  ]);
});

test("a master transform's host calls run on the minion, and it sees the run's pillar", async () => {
  put('t.mjs', appending("pillar.mark + await call('cmd.run', `sh -c 'echo $PPID'`)"));
  await fleet.salt('web1', 'state.apply', 'pillar={mark: "-"}');
  expect(fleet.read('out/a')).toBe(`a-${fleet.daemon('web1').pid}\n`);
});

test("TypeScript's CommonJS loads, beside data and helpers that are no transforms", async () => {
  put('t.js', appending("require('./mark.cjs')").replace('export default', 'exports.default ='));
  put('mark.cjs', "module.exports = '-x';");
  put('data.yml', 'a: b');
  await fleet.salt('web1', 'state.apply');
  expect(fleet.read('out/a')).toBe('a-x\n');
});

test('a program gets the slow grains that its files name, and no others are looked up', async () => {
  put('t.yaml', `{consumes: [], emits: [], command: [sh, lib/save.sh, ${fleet.path('out/input')}]}`);
  put('lib/save.sh', '# It wants locale_info.\ncat > "$1"; echo {}');
  expect(await fleet.saltCall('local', 'state.apply')).toMatchObject({ code: 0, stderr: '' });
  const { grains } = JSON.parse(fleet.read('out/input'));
  expect(grains).toMatchObject({
    id: 'web1',
    locale_info: { timezone: execFileSync('date', ['+%Z']).toString().trim() },
  });
  expect(grains).not.toHaveProperty('fqdns');
});

test('values keep their forms on the way through a transform process', async () => {
  const args = '[a: 1.0, b: [2.0, {3.0: 4.0, c: null}], d: 18446744073709551616, e: !!binary aGk=, names: [5.0]]';
  fleet.write({ 'salt/s.sls': `x:\n  file.managed: ${args}` });
  const shown = async () => (await fleet.saltCall('local', 'state.show_lowstate', '--out=raw')).stdout;
  const valuesIn = (text) => text.replace(/'order': [\d.]+/, '');
  const written = await shown();
  expect(written).toContain("'b': [2.0, {3.0: 4.0, 'c': None}]");
  put('t.mjs', script('return { update: states };'));
  expect(valuesIn(await shown())).toBe(valuesIn(written));
});

test('transforms.list shows each with its stage, types and place', async () => {
  put('late.yaml', '{stage: minion, consumes: ["*"], emits: [], command: [cat]}');
  put('a.mjs', appending('1', 'priority: 7,'));
  put('z.mjs', appending('1', 'priority: 3,'));
  put('.#lock.mjs', 'not a transform');
  const own = { stage: 'master', consumes: ['file.managed'], emits: ['file.managed'] };
  expect(await fleet.json('salt-run', 'transforms.list')).toEqual([
    { ...own, order: 1, name: 'concat', file: '(built in)', consumes: ['concat.file', 'concat.fragment'] },
    { ...own, order: 2, name: 'z', file: '_transforms/z.mjs', priority: 3 },
    { ...own, order: 3, name: 'a', file: '_transforms/a.mjs', priority: 7 },
    { order: 4, name: 'late', file: '_transforms/late.yaml', stage: 'minion', consumes: ['*'], emits: [] },
  ]);
});
