import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';

const LIMIT = { transform_timeout: 2 };

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ master: LIMIT });
  fleet.write({
    'salt/s.sls': `first:\n  file.managed: [name: ${fleet.path('ran')}, contents: x]
second:\n  file.managed: [name: ${fleet.path('ran2')}, mode: 666, require: [first]]`,
  });
  fleet.configureMinion('local', { file_client: 'local', ...fleet.roots });
  fleet.configureMinion('hasty', { file_client: 'local', ...fleet.roots, ...LIMIT });
  await fleet.startMaster();
  await fleet.startMinions({ web1: LIMIT, web2: LIMIT });
});
afterAll(() => fleet.remove());
beforeEach(() => {
  for (const each of ['salt/_transforms', 'ran']) fs.rmSync(fleet.path(each), { recursive: true, force: true });
});

const fields = (stage) => `stage: '${stage}', consumes: ['file.managed'], emits: ['file.managed', 'my.*']`;
const script =
  (body, lead = 'export default', extension = 'mjs') =>
  (stage) => ({
    [`salt/_transforms/bad.${extension}`]: `${lead} { ${fields(stage)},\n  async transform(states, { grains, call }) { ${body} } };`,
  });
const command = (text) => (stage) => ({
  'salt/_transforms/bad.yaml': `{ ${fields(stage)}, command: [sh, -c, ${JSON.stringify(text)}] }`,
});
const file = (name, text) => () => ({ [`salt/_transforms/${name}`]: text });

const SECOND = "'file: second' (s.sls:3)";
const OVERTIME = 'did not finish in 2 s';
const SPIN = 'for (;;);';
const HEAP = 'const all = []; for (;;) all.push(new Array(2 ** 25));';

/** What must be caught where the transform runs, which differs between the stages. */
const RUNAWAYS = [
  ['spins', script(SPIN), OVERTIME],
  ['waits for ever', script('await new Promise(() => {});'), OVERTIME],
  ['exits', script('process.exit(0);'), '(exit code 0)'],
  [
    'throws from a timer',
    script('await new Promise(() => setTimeout(() => { throw new Error(); }));'),
    '(exit code 1)',
  ],
  [
    'throws',
    script("throw new Error('second is too open');"),
    `rejected the catalog: second is too open`,
    SECOND,
    'bad.mjs:2',
  ],
  ['prints what is not JSON', command('echo hello'), 'printed something that is not JSON'],
  ['leaves a dangling requisite', script('return { remove: [states[0]] };'), `left a dangling requisite: in ${SECOND}`],
  [
    'adds a function that does not exist',
    script("return { add: [{ id: 'x', fun: 'my.own', replaces: [states[1]] }] };"),
    "left 'my: x' (s.sls:3) unable to run",
  ],
];

const OTHERS = [
  [
    'has a syntax error',
    file('bad.mjs', '\nexport default {]'),
    '(_transforms/bad.mjs:2) does not load: Unexpected token',
  ],
  ['imports what is missing', file('bad.js', "import './lib/x.mjs';"), "Cannot find module '_transforms/lib/x.mjs'"],
  ['spins as it loads', file('bad.mjs', SPIN), OVERTIME],
  ['exports nothing', file('bad.mjs', ''), 'its default export must be an object'],
  [
    'declares no type',
    file('bad.yaml', '{consumes: [file], emits: [], command: [cat]}'),
    'consumes[0] must be a list of state types',
  ],
  [
    'has a misspelt field',
    file('bad.yaml', '{consumes: [], emits: [], command: [cat], stag: minion}'),
    "unknown field 'stag'",
  ],
  ['changes its input', script("states[1].args.mode = '0600';"), 'changed its input, which is frozen', SECOND],
  [
    'changes its input in CommonJS',
    script('states[1].args.require.pop();', 'module.exports =', 'js'),
    'changed its input',
    SECOND,
  ],
  ['assigns in CommonJS', script("states[1].name = 'x';", 'module.exports =', 'js'), 'changed its input', SECOND],
  [
    'assigns in a CommonJS helper',
    (stage) => ({
      ...script("require('./lib/fix')(states[1]);", 'module.exports =', 'js')(stage),
      'salt/_transforms/lib/fix.js': "#!/usr/bin/env node\nmodule.exports = (state) => { state.args.mode = '0600'; };",
    }),
    'changed its input',
    SECOND,
  ],
  [
    'emits an undeclared type',
    script("return { add: [{ id: 'x', fun: 'cmd.run', replaces: [states[1]] }] };"),
    "added 'cmd: x' (s.sls:3), but its emits do not list cmd.run",
  ],
  [
    'sets an argument of the wrong kind',
    script("return { update: [{ ...states[1], args: { mode: 'rw' } }] };"),
    `left ${SECOND} unable to run: the argument 'mode'`,
  ],
  ['starts a state run', script("await call('state.show_lowstate');"), 'it cannot call state.show_lowstate'],
  ['is a program that fails', command('echo not on my watch >&2; exit 3'), 'rejected the catalog: not on my watch'],
  ['is a program that hangs', command('sleep 600'), OVERTIME],
  ['is a program that never stops printing', command('yes'), 'printed more than 64 MB'],
  [
    'is no program',
    file('bad.yaml', '{consumes: [], emits: [], command: [./missing]}'),
    'cannot start ./missing: ENOENT',
  ],
];

function expectStopped(finished, messages) {
  expectRefusal(finished, 1, "the transform 'bad' ");
  for (const message of messages) expect(finished.stdout + finished.stderr).toContain(message);
  expect(fleet.read('ran')).toBeUndefined();
}

describe.each(['master', 'minion'])('no state runs after a transform of the stage %s', (stage) => {
  test.each(RUNAWAYS)('that %s', async (_, files, ...messages) => {
    fleet.write(files(stage));
    expectStopped(await fleet.salt('web1', 'state.apply', 's'), messages);
    expect(await fleet.salt('web1', 'test.ping')).toMatchObject({ code: 0 });
  });
});

test.each(OTHERS)('no state runs, without a master, after a transform that %s', async (_, files, ...messages) => {
  fleet.write(files('master'));
  // The short limit would race any other fault.
  const minion = messages.includes(OVERTIME) ? 'hasty' : 'local';
  expectStopped(await fleet.saltCall(minion, 'state.apply', 's'), messages);
});

test('no state runs when a transform is a link to nothing', async () => {
  fleet.write({ 'salt/_transforms/.keep': '' });
  fs.symlinkSync('/nowhere/bad.mjs', fleet.path('salt/_transforms/bad.mjs'));
  expectRefusal(await fleet.salt('web1', 'state.apply', 's'), 1, '_transforms/bad.mjs does not load');
  expect(fleet.read('ran')).toBeUndefined();
});

test.each(['bad.yml', 'bad.cjs', 'bad.ts'])('no state runs when a transform is misnamed %s', async (name) => {
  fleet.write(file(name, '{ consumes: [] }')());
  expectRefusal(await fleet.salt('web1', 'state.apply', 's'), 1, `_transforms/${name} looks like a transform`);
  expect(fleet.read('ran')).toBeUndefined();
});

test('a wrong argument is found in one state, though the transform set a right one in another', async () => {
  const body = "return { update: states.map((s, at) => ({ ...s, args: { ...s.args, mode: ['0600', 'rw'][at] } })) };";
  fleet.write(script(body)('master'));
  expectStopped(await fleet.salt('web1', 'state.apply', 's'), [`left ${SECOND} unable to run`]);
});

test('a state that was written wrongly still fails alone, though a transform has touched it', async () => {
  fleet.write(
    script('return { update: states.map((s) => ({ ...s, args: { ...s.args, makedirs: true } })) };')('master'),
  );
  fleet.write({ 'salt/wrong.sls': 'include: [s]\n/nowhere/x:\n  file.managed: [mode: rw]' });
  expect((await fleet.saltCall('local', 'state.apply', 'wrong')).stdout).toMatch(/Succeeded: 2.*Failed: +1/s);
});

test("a transform that spins after a pause takes the blame, and another minion's run carries on", async () => {
  // The first stays in its process until the second has begun there, and so is no longer the last to have computed.
  const body = `if (grains.id === 'web2') return void (await call('test.sleep', (globalThis.hasCompany = true) && 0.5));
    process.getBuiltinModule('fs').writeFileSync(${JSON.stringify(fleet.path('begun'))}, 'yes');
    while (!globalThis.hasCompany) await new Promise((resume) => setTimeout(resume, 10));
    ${SPIN}`;
  fleet.write(script(body)('master'));
  const [slow, spinning] = [() => fleet.salt('web2', 'state.apply', 's'), fleet.salt('web1', 'state.apply', 's')];
  await waitFor('the first transform to begin', () => fleet.read('begun'));
  expect(await slow()).toMatchObject({ code: 0 });
  expectRefusal(await spinning, 1, `the transform 'bad' ${OVERTIME}`);
});

test.each(['master', 'minion'])(
  'a transform of the stage %s that runs out of memory is named, and the daemons live',
  async (stage) => {
    const patient = await Fleet.create({ files: { 'salt/s.sls': 'a: test.nop', ...script(HEAP)(stage) } });
    try {
      await patient.startMaster();
      await patient.startMinions({ web1: {} });
      expectRefusal(await patient.salt('web1', 'state.apply', 's'), 1, "the transform 'bad' used more than 1024 MB");
      fs.rmSync(patient.path('salt/_transforms'), { recursive: true });
      expect(await patient.salt('web1', 'state.apply', 's')).toMatchObject({ code: 0 });
    } finally {
      await patient.remove();
    }
  },
);
