import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { builtCommands } from '../support/programs';
import { writeFiles } from '../support/scratch';
import { waitFor } from '../support/wait';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files: { 'pillar/top.sls': "base: {'*': [app]}", 'pillar/app.sls': 'colour: red' } });
  await fleet.startMaster();
  await fleet.startMinions({ web1: {} });
  fleet.configureMinion('alone', { file_client: 'local', ...fleet.roots });
});
afterAll(() => fleet.remove());

beforeEach(() => {
  fs.rmSync(out(), { recursive: true, force: true });
  fs.mkdirSync(out());
});

const out = (name = '') => fleet.path('out', name);
const read = (name) => fs.readFileSync(out(name), 'utf8');
const modeOf = (name) => (fs.statSync(out(name)).mode & 0o777).toString(8);
const serve = (name, text) => writeFiles(fleet.path('salt'), { [name]: text.replaceAll('@OUT@', `${out()}/`) });
const byId = (run) => Object.fromEntries(Object.values(run).map((state) => [state.__id__, state]));

const throughMaster = async (...args) => (await fleet.json('salt', 'web1', ...args)).web1;
const calling =
  (name) =>
  async (...args) => {
    const { stdout, stderr } = await fleet.saltCall(name, '--out=json', ...args);
    return stdout === '' ? stderr : JSON.parse(stdout).local;
  };

describe.each([
  { way: 'through a master', call: throughMaster },
  { way: 'masterless', call: calling('alone') },
])('$way', ({ call }) => {
  const apply = async (sls, ...args) => {
    serve('case.sls', sls);
    return byId(await call('state.apply', 'case', ...args));
  };

  test('each entry point runs its own choice of states', async () => {
    serve('top.sls', "base: {'*': [one, two]}");
    serve('other-top.sls', "base: {'*': [two]}");
    serve('one.sls', 'a: test.nop\nb: {test.nop: [require: [a]]}\nc: test.nop');
    serve('two.sls', 'd: test.succeed_with_changes');
    const ids = async (...args) => Object.keys(byId(await call(...args))).join('');
    expect(await ids('state.highstate')).toBe('abcd');
    expect(await ids('state.apply', 'exclude=one')).toBe('d');
    expect(await ids('state.sls', 'two,one', 'exclude=[{id: c}]')).toBe('dab');
    expect(await ids('state.sls_id', 'b', 'one')).toBe('ab');
    expect(await ids('state.top', 'other-top.sls')).toBe('d');
    expect(await ids('state.single', 'test.nop', 'name=e')).toBe('e');
    expect(byId(await call('state.test', 'two')).d).toMatchObject({ result: null, changes: {}, presult: true });
  });

  test('a function that acts refuses test=True', async () => {
    serve('t.j2', 'text');
    expect(await call('cmd.run', `touch ${out('ran')}`, 'test=True')).toContain('refuses test=True');
    expect(await call('cp.get_template', 'salt://t.j2', out('t'), 'test=True')).toContain('refuses test=True');
    expect(fs.readdirSync(out())).toEqual([]);
    expect(await call('cmd.run', 'echo hi', 'test=False')).toBe('hi');
  });

  test('what is disabled does not run until it is enabled', async () => {
    serve('case.sls', '@OUT@f: file.managed');
    await call('state.disable', 'case,cmd.*');
    expect(await call('state.list_disabled')).toEqual(['case', 'cmd.*']);
    expect(await call('state.apply', 'case')).toEqual([expect.stringContaining('state.enable case')]);
    const [command] = Object.values(await call('state.single', 'cmd.run', `touch ${out('ran')}`));
    expect(command).toMatchObject({ result: false, comment: expect.stringContaining('not run') });
    expect(fs.readdirSync(out())).toEqual([]);
    await call('state.enable', 'case,cmd.*');
    await call('state.apply', 'case');
    expect(fs.readdirSync(out())).toEqual(['f']);
  });

  test('a run inside a run takes no lock, and inside a dry run it is dry too', async () => {
    serve('inner.sls', '@OUT@f: file.managed');
    await apply("{% do salt['state.apply']('inner', test=False) %}\nouter: test.nop", 'test=True');
    expect(fs.readdirSync(out())).toEqual([]);
    const { outer } = await apply('outer: {module.run: [state.apply: [inner, queue: True]]}');
    expect(outer.result).toBe(true);
    expect(fs.readdirSync(out())).toEqual(['f']);
  });

  test('later states see reloaded grains and pillar', async () => {
    writeFiles(fleet.folder, { 'pillar/app.sls': 'colour: red' });
    await apply(`
change:
  cmd.run:
    - name: "echo 'colour: blue' > ${fleet.path('pillar/app.sls')}; echo 'rack: r7' > {{ opts.config_dir }}/grains"
    - reload_grains: True
    - reload_pillar: True
@OUT@colour: {file.managed: [contents_pillar: colour]}
@OUT@rack: {file.managed: [contents_grains: rack]}`);
    expect([read('colour'), read('rack')]).toEqual(['blue\n', 'r7\n']);
  });

  test('a guard is false when its function has a retcode, and a blank one is an error', async () => {
    const failing = "{fun: cmd.shell, args: ['echo text; exit 1']}";
    const { held, free, blank } = await apply(`
held: {test.succeed_with_changes: [onlyif: [${failing}]]}
free: {test.succeed_with_changes: [unless: [${failing}]]}
blank: {test.succeed_with_changes: [unless: '']}`);
    expect([held.comment, free.comment]).toEqual([expect.stringContaining('not run'), 'Success!']);
    expect(blank).toMatchObject({ result: false, comment: expect.stringContaining("'unless'") });
  });

  test("a umask reaches the state's files, folders and commands, and no other state's", async () => {
    serve('f', 'text');
    const { shell } = await apply(`
waiting: {module.run: [cmd.shell: ['until test -e @OUT@usual; do sleep 0.02; done'], umask: '077', parallel: True]}
@OUT@usual: file.managed
@OUT@d/f: {file.managed: [makedirs: True, umask: '077']}
shell: {module.run: [cmd.shell: [umask], cp.get_file: ['salt://f', @OUT@copy], umask: '027']}`);
    expect(['d', 'd/f', 'copy'].map(modeOf)).toEqual(['700', '600', '640']);
    expect(shell.changes['cmd.shell']).toBe('0027');
    expect(modeOf('usual')).toBe((0o666 & ~process.umask()).toString(8));
  });

  test('unknown arguments are template variables, and those of no use are warned of', async () => {
    serve('t.j2', 'echo {{ port }} {{ both }}');
    const variables = "source: 'salt://t.j2', template: jinja, port: 80, both: lost, context: {both: won}";
    const { file, script, plain, call } = await apply(`
file: {file.managed: [name: @OUT@t, ${variables}, mdoe: 600]}
script: {cmd.script: [${variables}]}
plain: {file.managed: [name: @OUT@p, port: 80]}
call: {module.run: [name: test.echo, text: hi, stray: 1]}`);
    expect([read('t'), script.changes.stdout, call.changes.ret]).toEqual(['echo 80 won', '80 won', 'hi']);
    expect(file.warnings).toEqual([expect.stringMatching(/'mdoe'.*did you mean 'mode'/)]);
    expect(script.warnings).toBeUndefined();
    expect(plain.warnings).toEqual([expect.stringContaining("'port', so it was ignored")]);
    expect(call.warnings).toEqual([expect.stringContaining("'stray'")]);
  });

  test('the documentation comes from the declarations', async () => {
    expect((await call('sys.doc', 'cmd.run'))['cmd.run']).toContain('cwd (text)');
    expect((await call('sys.state_doc', 'file'))['file.managed']).toContain('makedirs (True or False; default False)');
  });
});

test('the daemon and salt-call share one lock, which names its holder and can be waited for', async () => {
  serve(
    'slow.sls',
    "slow: {cmd.run: [name: 'touch @OUT@began; until test -e @OUT@go; do sleep 0.02; done; echo 1 >> @OUT@log']}",
  );
  const second = ['state.single', 'cmd.run', `echo 2 >> ${out('log')}`];
  const holder = throughMaster('state.apply', 'slow');
  await waitFor('the first run', () => fs.existsSync(out('began')));
  const named = [expect.stringContaining(`"state.apply" is running as PID ${fleet.daemon('web1').pid}`)];
  const queued = [calling('web1')(...second, 'queue=True'), throughMaster(...second, 'queue=True')];
  expect(await throughMaster('state.running')).toEqual(named);
  expect(await throughMaster(...second)).toEqual(named);
  expect(await calling('web1')(...second)).toEqual(named);
  fs.writeFileSync(out('go'), '');
  await Promise.all([holder, ...queued]);
  expect(read('log')).toBe('1\n2\n2\n');
  expect(await throughMaster('state.running')).toEqual([]);
});

test('state_queue makes a run wait, unless the holder itself started it', async () => {
  fleet.configureMinion('patient', { file_client: 'local', state_queue: true, ...fleet.roots });
  const call = calling('patient');
  const inner = `${builtCommands}/salt-call -c ${fleet.path('patient')} state.single test.nop inner`;
  const holder = call(
    'state.single',
    'cmd.run',
    `${inner} > ${out('inner')}; touch ${out('began')}; until test -e ${out('go')}; do sleep 0.02; done`,
  );
  await waitFor('the first run', () => fs.existsSync(out('began')));
  expect(read('inner')).toContain('cannot wait');
  const queued = call('state.single', 'test.nop', 'later');
  expect(await call('state.single', 'test.nop', 'now', 'queue=False')).toEqual([expect.stringContaining('is running')]);
  fs.writeFileSync(out('go'), '');
  await holder;
  expect(byId(await queued).later.result).toBe(true);
});

test("fire_event reaches the master's listeners", async () => {
  const listener = fleet.start('salt-run', 'master', ['state.event', 'salt/state_result/*']);
  try {
    await waitFor('the event', async () => {
      await throughMaster('state.single', 'test.nop', 'told', 'fire_event=my/tag');
      return listener.stdout.includes('\n');
    });
    const [tag, data] = listener.stdout.split('\n')[0].split('\t');
    expect(tag).toMatch(/^salt\/state_result\/\d+\/web1\/my\/tag$/);
    expect(data).toContain('"__id__": "told"');
  } finally {
    await listener.stop();
  }
});

test('piped output has neither colour nor progress', async () => {
  serve('case.sls', 'a: test.nop\nb: {cmd.run: [name: sleep 1.5]}');
  const { stdout, stderr } = await fleet.salt('web1', 'state.apply', 'case');
  expect(stdout).toMatch(/^web1:\n/);
  expect([stdout.includes('\x1b'), stdout.includes('\r'), stderr]).toEqual([false, false, '']);
});
