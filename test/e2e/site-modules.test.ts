import fs from 'node:fs';
import { Fleet } from '../support/fleet';

/** A file of `_modules/` that declares one function, whose body is on line 3. */
const moduleOf = (name, body, { define = 'defineHost', parameters = '' } = {}) => `export default (kit) => [
  kit.${define}({ name: '${name}', summary: 'Of the site.', parameters: { ${parameters} },
    run: async (args, context) => { ${body} } })];`;

const stateOf = (name, body) => `export default (kit) => [
  kit.defineState({ name: '${name}', summary: 'Of the site.', parameters: { size: kit.optional(kit.integer, 'How big.') },
    plan: async (args, context) => { ${body} } })];`;

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  const roots = { base: [fleet.path('salt')], dev: [fleet.path('dev')] };
  const settings = JSON.parse(fleet.read('master/master'));
  fleet.write({ 'master/master': JSON.stringify({ ...settings, file_roots: roots }) });
  await fleet.startMaster();
  await fleet.startMinions({ web1: { grains: { rack: 'configured' } } });
});
afterEach(() => {
  for (const root of ['salt', 'dev', 'pillar']) fs.rmSync(fleet.path(root), { recursive: true, force: true });
});
afterAll(() => fleet.remove());

const answer = async (...args) => (await fleet.json('salt', 'web1', ...args)).web1;

async function statesOf(sls, ...args) {
  fleet.write({ 'salt/s.sls': sls });
  const returned = await answer('state.apply', 's', ...args);
  return Array.isArray(returned)
    ? returned
    : Object.fromEntries(Object.values(returned).map((each) => [each.__id__, each]));
}

function writeProgram(name, text) {
  fleet.write({ [name]: text });
  fs.chmodSync(fleet.path(name), 0o755);
}

test('an edit applies to the next job, also in a file that is only imported, and so does a removal', async () => {
  fleet.write({
    'salt/_modules/app.js': `import { word } from '../_utils/words.mjs';\n${moduleOf('app.word', 'return word;')}`,
    'salt/_utils/words.mjs': "export const word = 'one';",
  });
  expect(await answer('app.word')).toBe('one');
  fleet.write({ 'salt/_utils/words.mjs': "export const word = 'two';" });
  expect(await answer('app.word')).toBe('two');
  fs.rmSync(fleet.path('salt/_modules'), { recursive: true });
  expect(await answer('app.word')).toContain("'app.word' is not available");
});

test('arguments are checked and documented, and data crosses as ordinary objects', async () => {
  const parameters = "data: kit.required(kit.mapping, 'Some data.'), more: kit.otherNamed('The rest.')";
  const body =
    "return [args.data.a.b + 1, args.more.c, context.grains.id, await context.call('test.kwarg', kit.named({ d: 4 }))];";
  fleet.write({ 'salt/_modules/app.js': moduleOf('app.mix', body, { parameters }) });
  expect(await answer('app.mix', '{a: {b: 1.0}}', 'c=[3]')).toEqual([2, [3], 'web1', { d: 4 }]);
  expect(await answer('app.mix', 'five')).toBe("ERROR: the argument 'data' of app.mix must be a mapping, not 'five'");
  expect(await answer('app.mix', '{}', 'test=True')).toContain('refuses test=True');
  expect((await answer('sys.doc', 'app'))['app.mix']).toContain('data (a mapping; required)\n    Some data.');
});

test('an override serves operators and templates, even of a function that the master would answer', async () => {
  const sls = "a:\n  test.nop:\n    - name: {{ salt['test.echo']('hi') }}";
  expect((await statesOf(sls)).a.name).toBe('hi');
  const body = "return `${await context.callBuiltIn('test.echo', args.text)}-${process.pid}`;";
  fleet.write({
    'salt/_modules/test.js': moduleOf('test.echo', body, { parameters: "text: kit.required(kit.text, 'Any.')" }),
  });
  const onTheMinion = `hi-${fleet.daemon('web1').pid}`;
  expect(await answer('test.echo', 'hi')).toBe(onTheMinion);
  expect((await statesOf(sls)).a.name).toBe(onTheMinion);
  expect(await answer('test.ping')).toBe(true);
});

test('a plan cannot act, by itself or through a query, and its apply can', async () => {
  const touch = (name) => `await context.call('cmd.run', 'touch ${fleet.path(name)}');`;
  const change = (name) => `return { kind: 'change', comment: 'due', changes: { a: 1 },
    apply: async () => { ${touch(name)} return { result: true, comment: 'done', changes: { a: 1 } }; } };`;
  fleet.write({
    'salt/_modules/sly.js': moduleOf('sly.look', touch('stray'), { define: 'defineQuery' }),
    'salt/_states/direct.js': stateOf('direct.it', touch('stray')),
    'salt/_states/program.js': stateOf('program.it', `await context.act('touch', ['${fleet.path('stray')}']);`),
    'salt/_states/sly.js': stateOf('sly.it', "await context.call('sly.look');"),
    'salt/_states/early.js': stateOf(
      'early.it',
      `await (await context.planBuiltIn('file.managed', { name: '${fleet.path('stray')}' })).apply();`,
    ),
    'salt/_states/good.js': stateOf('good.it', change('made')),
  });
  const wrong = ['direct', 'program', 'sly', 'early'];
  const sls = [...wrong, 'good'].map((id) => `${id}: ${id}.it`).join('\n');
  const predicted = await statesOf(sls, 'test=True');
  for (const id of wrong)
    expect(predicted[id]).toMatchObject({ result: false, comment: expect.stringContaining('may change the host') });
  expect(predicted.good).toMatchObject({ result: null, pchanges: { a: 1 } });
  expect(fleet.read('made')).toBeUndefined();
  expect((await statesOf(sls)).good).toMatchObject({ result: true, changes: { a: 1 } });
  expect([fleet.read('made'), fleet.read('stray')]).toEqual(['', undefined]);
});

test('each file that cannot be used is named with its line, and the others work', async () => {
  fleet.write({
    'salt/_modules/fine.js': `\uFEFF${moduleOf('fine.f', 'return 1;').replaceAll('\n', '\r\n')}`,
    'salt/_modules/fine.py': 'def f(): return 1',
    'salt/_modules/common.cjs': moduleOf('common.f', 'return 2;').replace('export default', 'module.exports ='),
    'salt/_modules/throws.js': moduleOf('throws.f', 'return args.no.such;'),
    'salt/_modules/environ.js': moduleOf('environ.f', 'let = = 1;'),
    'salt/_modules/deep.js': "import './lib/bad.js';",
    'salt/_modules/lib/bad.js': 'export const a = 1;\nlet b = ;',
    'salt/_modules/stray.js': moduleOf('other.f', ''),
    'salt/_modules/typo.js': moduleOf('typo.f', '').replace('summary', 'sumary'),
    'salt/_modules/legacy.py': 'def f(): return 1',
    'salt/_states/vague.js': stateOf('vague.it', 'return { result: true };'),
    'salt/_states/old/__init__.py': '',
  });
  const python = (path) =>
    `${path} is Python, which Brine cannot run; docs/site-modules.md shows how to write it in JavaScript`;
  expect(await answer('sys.check_site')).toEqual([
    expect.stringMatching(/^_modules\/environ.js:3: Unexpected/),
    python('_modules/legacy.py'),
    "_modules/lib/bad.js:2: Unexpected token ';'",
    "_modules/stray.js:2: a name in this file must be like stray.NAME, not 'other.f'",
    "_modules/typo.js:2: 'summary' of the declaration must be text; the declaration has no field 'sumary'",
    python('_states/old/__init__.py'),
  ]);
  expect(await answer('fine.f,common.f,throws.f,environ.items')).toEqual({
    'fine.f': 1,
    'common.f': 2,
    'throws.f': expect.stringMatching(/^ERROR: _modules\/throws.js:3: Cannot read/),
    'environ.items': expect.stringMatching(/^ERROR: _modules\/environ.js:3/),
  });
  expect((await statesOf("a: {{ salt['legacy.f']() }}"))[0]).toContain(python('_modules/legacy.py'));
  const states = await statesOf('a: old.managed\nb: vague.it\nc: test.nop');
  expect(states.a.comment).toBe(python('_states/old/__init__.py'));
  expect(states.b.comment).toContain('_states/vague.js: the plan must be alreadyRight');
  expect(states.c.result).toBe(true);
  expect(fleet.daemon('web1').stderr).toContain(python('_modules/legacy.py'));
});

test("another environment's modules count only for a job that names it", async () => {
  const saying = (word) => stateOf('env.it', `return kit.alreadyRight('${word}');`);
  fleet.write({ 'salt/_states/env.js': saying('base'), 'dev/_states/env.js': saying('dev'), 'dev/s.sls': 'a: env.it' });
  expect((await statesOf('a: env.it')).a.comment).toBe('base');
  expect((await statesOf('a: env.it', 'saltenv=dev')).a.comment).toBe('dev');
});

test('grains reach pillar and targets, run once for each edit, and outlast a failure', async () => {
  const runs = fleet.path('runs');
  writeProgram('salt/_grains/role', `#!/bin/sh\nprintf x >>${runs}\necho '{"role": "db", "rack": "r1", "id": "boss"}'`);
  fleet.write({ 'pillar/top.sls': "base: {'G@role:db': [db]}", 'pillar/db.sls': 'port: 5432' });
  expect(await answer('pillar.get', 'port')).toBe(5432);
  expect(await fleet.json('salt', 'G@role:db', 'grains.item', 'rack', 'id')).toEqual({
    web1: { rack: 'configured', id: 'web1' },
  });
  expect(fleet.read('runs')).toBe('x');
  expect(await answer('saltutil.sync_all')).toMatchObject({ grains: [], modules: [], states: [] });
  expect(fleet.read('runs')).toBe('xx');

  writeProgram('salt/_grains/role', '#!/bin/sh\necho no database >&2\nexit 3');
  writeProgram('salt/_grains/list', '#!/bin/sh\necho []');
  writeProgram('salt/_grains/windows', '#!/bin/sh\r\necho {}\r\n');
  expect(await answer('grains.get', 'role')).toBe('db');
  expect(await answer('sys.check_site')).toEqual([
    'the output of _grains/list must be a JSON object',
    '_grains/role failed with exit status 3: no database',
    expect.stringMatching(/^_grains\/windows cannot be started.*CRLF/),
  ]);
  fs.rmSync(fleet.path('salt/_grains'), { recursive: true });
  expect(await answer('grains.get', 'role')).toBe('');
});

test('a throw from a timer is logged, and the minion goes on', async () => {
  const body = "setTimeout(() => { throw new Error('from a timer'); }); return 'set';";
  fleet.write({ 'salt/_modules/late.js': moduleOf('late.fail', body) });
  expect(await answer('late.fail')).toBe('set');
  await fleet.waitForLog('web1', 'an uncaught error: Error: from a timer');
  expect(await answer('test.ping')).toBe(true);
});

test('grains that never come are given up together, and the job goes on', async () => {
  writeProgram('salt/_grains/asleep', '#!/bin/sh\nsleep 600');
  fleet.write({
    'salt/_grains/waiting.js': 'export default () => new Promise(() => {});',
    'salt/_grains/ready.js': 'export default () => ({ ready: true });',
  });
  expect(await answer('sys.check_site,grains.get', ',', 'ready')).toEqual({
    'sys.check_site': [
      '_grains/asleep was killed after 10 seconds',
      '_grains/waiting.js: it gave no answer in 10 seconds',
    ],
    'grains.get': true,
  });
});
