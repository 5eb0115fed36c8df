import fs from 'node:fs';
import { Fleet } from '../support/fleet';
import { expectRefusal } from './expectations';
import { Hold } from './hold';

const QUICK = { recon_default: 100, recon_max: 200 };
const STALE = 'The plan is stale, and nothing was changed. Since the dry run:';
const SECRET = 'correct-horse-battery';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({
    files: { 'pillar/top.sls': "base: {'*': [app]}", 'pillar/app.sls': 'port: 80' },
  });
  const roots = { base: [fleet.path('salt')], dev: [fleet.path('dev')] };
  fleet.configure('master', 'master', {
    ...{ interface: '127.0.0.1', ret_port: fleet.returnPort, auto_accept: true, ...fleet.roots },
    ...{ file_roots: roots, secret_pillar: ['token'] },
  });
  await fleet.startMaster();
  await fleet.startMinions({ a: QUICK, b: QUICK });
});
afterAll(() => fleet.remove());

let round = 0;

/** An SLS of its own, and a folder for each minion. In `files`, HERE is that folder and SLS the SLS's name. */
function tree(files, root = 'salt') {
  const sls = `round${++round}`;
  const filled = (text) => text.replaceAll('HERE', fleet.path(sls, '{{ grains.id }}')).replaceAll('SLS', sls);
  const write = (more) =>
    fleet.write(
      Object.fromEntries(Object.entries(more).map(([name, text]) => [`${root}/${sls}/${name}`, filled(text)])),
    );
  write(files);
  for (const id of ['a', 'b']) fs.mkdirSync(fleet.path(sls, id), { recursive: true });
  return {
    sls,
    write,
    onHost: (file, id = 'a') => fleet.read(`${sls}/${id}/${file}`),
    editHost: (file, text, id = 'a') => fleet.write({ [`${sls}/${id}/${file}`]: text }),
    dryRun: (target = 'a', ...args) => dryRun(target, 'state.apply', sls, ...args),
  };
}

async function dryRun(...args) {
  const { stdout, stderr } = await fleet.salt(...args, 'test=True');
  const plan = /state\.apply (plan=\d{20})$/m.exec(stderr)?.[1];
  if (!plan) throw new Error(`no plan:\n${stdout}${stderr}`);
  return plan;
}

const apply = (...args) => fleet.json('salt', 'a', 'state.apply', ...args).then(({ a }) => a);
const byId = (run) => Object.fromEntries(Object.values(run).map((state) => [state.__id__, state]));
const jidOf = async (...args) => /\d{20}/.exec((await fleet.salt('--show-jid', ...args)).stdout)[0];
const staleFor = (...differences) => [STALE, ...differences].join('\n  - ');

const SITE = {
  'init.sls': `
first: {file.managed: [name: 'HERE/first', contents: one]}
motd: {file.managed: [name: 'HERE/motd', source: 'salt://SLS/motd']}
conf: {file.managed: [name: 'HERE/conf', source: 'salt://SLS/conf.j2', template: jinja]}
www: {file.recurse: [name: 'HERE/www', source: 'salt://SLS/www']}
`,
  motd: 'hello\n',
  'conf.j2': "{% from 'SLS/map.j2' import user %}{{ user }} {{ pillar.port }} {{ grains.get('rack') }}\n",
  'map.j2': "{% set user = 'www' %}",
  'www/index.html': 'hi',
};

test('a plan outlasts the master and a comment in the tree, is applied in a batch, and only once', async () => {
  const site = tree(SITE);
  const plan = await site.dryRun('*');
  site.write({ 'init.sls': `# Reviewed.\n${SITE['init.sls']}`, unrelated: 'x' });
  await fleet.daemon('master').stop();
  await fleet.startMaster();
  for (const id of ['a', 'b']) await fleet.waitForMinion(id);

  expect(byId(await apply(plan, 'test=True')).motd.result).toBe(null);
  expect(site.onHost('first')).toBeUndefined();
  const { code, stdout } = await fleet.salt('-b', '1', '--out=fleet', '*', 'state.apply', plan);
  expect(stdout).toMatch(/^2 minions changed: a, b\n {4}first \(file.managed\) changed\n/);
  expect(stdout).not.toContain('Warning');
  expect(code).toBe(0);
  expect(site.onHost('conf', 'b')).toBe('www 80 None\n');
  expect(await apply(plan)).toMatch(/refused, and nothing was changed: the job \d{20} has already applied it here/);
});

describe('a plan is stale, and changes nothing, after a change to', () => {
  let site, plan;
  beforeAll(async () => {
    site = tree(SITE);
    site.editHost('motd', 'old\n');
    plan = await site.dryRun();
  });
  afterEach(() => {
    expect(site.onHost('first')).toBeUndefined();
    site.write(SITE);
  });

  test('the tree, whose new guards are not even asked', async () => {
    const added = "extra: {test.nop: [onlyif: 'touch HERE/asked']}\n";
    site.write({ 'init.sls': added + SITE['init.sls'].replace('one', 'two').replace(/^motd.*$/m, '') });
    expect(await apply(plan)).toBe(
      staleFor(
        'the state first (file.managed) has changed',
        'the state extra (test.nop) is new',
        'the state motd (file.managed) is gone',
        `the file salt://${site.sls}/motd is gone`,
      ),
    );
    expect(site.onHost('asked')).toBeUndefined();
  });

  test('the order of the states', async () => {
    site.write({ 'init.sls': SITE['init.sls'].split('\n').reverse().join('\n') });
    expect(await apply(plan)).toBe(staleFor('the order of the states, or what they listen to, has changed'));
  });

  test('a source, a template or a copied folder', async () => {
    site.write({ motd: 'bye\n', 'conf.j2': 'other', 'www/new.html': '' });
    const file = `the file salt://${site.sls}`;
    expect(await apply(plan)).toBe(
      staleFor(`${file}/motd has changed`, `${file}/conf.j2 has changed`, `${file}/www/new.html is new`),
    );
    fs.rmSync(fleet.path('salt', site.sls, 'www/new.html'));
  });

  test("a template's import", async () => {
    site.write({ 'map.j2': "{% set user = 'root' %}" });
    expect(await apply(plan)).toContain(staleFor(`the file salt://${site.sls}/map.j2 has changed`));
  });

  test('the pillar', async () => {
    fleet.write({ 'pillar/app.sls': 'port: 81' });
    expect(await apply(plan)).toBe(staleFor('the pillar key port has changed'));
    fleet.write({ 'pillar/app.sls': 'port: 80' });
  });

  test('a grain that only the contents of a new file show', async () => {
    await fleet.salt('a', 'grains.setval', 'rack', '7');
    expect(await apply(plan)).toBe(staleFor(`${fleet.path(site.sls, 'a/conf')} would be given other contents`));
    await fleet.salt('a', 'grains.delkey', 'rack');
  });

  test('the host', async () => {
    site.editHost('motd', 'a hotfix\n');
    site.editHost('www/index.html', 'hi');
    const refused = await fleet.salt('--out=json', '--static', '-b', '1', '--failhard', '*', 'state.apply', plan);
    expect(refused.code).toBe(1);
    expect(JSON.parse(refused.stdout).b).toContain('[Not started]');
    expect(JSON.parse(refused.stdout).a).toBe(
      staleFor(
        'the state motd (file.managed) would make other changes',
        'the state www (file.recurse) no longer has anything to do',
        `${fleet.path(site.sls, 'a/motd')} has changed on the host`,
      ),
    );
    expect(site.onHost('motd')).toBe('a hotfix\n');
    site.editHost('motd', 'old\n');
    fs.rmSync(fleet.path(site.sls, 'a/www'), { recursive: true });
  });

  test('a transform', async () => {
    const edit = "update: states.filter((s) => s.id === 'first').map((s) => ({ ...s, args: { contents: 'two' } }))";
    const types = "consumes: ['file.managed'], emits: ['file.managed']";
    fleet.write({
      'salt/_transforms/t.mjs': `export default { stage: 'minion', ${types}, transform: (states) => ({ ${edit} }) }`,
    });
    expect(await apply(plan)).toBe(staleFor('the state first (file.managed) has changed'));
    fs.rmSync(fleet.path('salt/_transforms'), { recursive: true });
  });

  test('nothing, once all is as it was', async () => {
    expect(byId(await apply(plan, 'test=True')).first.result).toBe(null);
  });
});

test("the dry run's arguments may be left out or repeated, but not changed, and its secrets are not stored", async () => {
  const site = tree({ 'init.sls': "t: {own.write: [name: 'HERE/token', text: '{{ pillar.token }}']}" }, 'dev');
  fleet.write({
    'dev/_states/own.mjs': `import fs from 'node:fs';
      export default ({ defineState, required, text }) => [defineState({
        name: 'own.write', summary: 'Writes.', parameters: { name: required(text, 'Path.'), text: required(text, 'Text.') },
        plan: ({ name, text }) => ({ kind: 'change', comment: 'Due', changes: { text },
          apply: () => (fs.writeFileSync(name, text), { result: true, comment: 'Done', changes: { text } }) }),
      })];`,
  });
  const given = ['saltenv=dev', `pillar={token: ${SECRET}}`];
  const plan = await site.dryRun('*', ...given);
  expect(await apply(plan, 'pillar={token: other-token}')).toContain('its dry run did not have this pillar=');
  expect(await apply('other', plan)).toContain('its dry run named other states');
  expect(byId(await apply(plan)).t.changes).toEqual({ text: '<redacted>' });
  expect((await fleet.saltCall('b', 'state.sls', site.sls, plan, ...given)).code).toBe(0);
  expect([site.onHost('token'), site.onHost('token', 'b')]).toEqual([SECRET, SECRET]);
  const store = fleet.path('master/var/cache/salt/master/brine/store.sqlite');
  for (const file of [store, `${store}-wal`]) expect(fs.readFileSync(file).includes(SECRET)).toBe(false);
});

test('what was unknown may be anything, and the output says so, as it does of a change that was not foreseen', async () => {
  const site = tree({
    'init.sls': `
issue: {cmd.run: [name: 'echo 42 | tee HERE/flag', delayed_render: [block: save]]}
after: {file.managed: [name: 'HERE/after', contents: x, onlyif: 'test -e HERE/flag']}
#!delayed_block save
save: {file.managed: [name: 'HERE/saved', contents: '{{ prev_ret.changes.stdout }}']}
#!end_delayed_block
`,
  });
  const { issue, save, after } = byId(await apply(await site.dryRun()));
  expect(issue.warnings).toEqual([expect.stringContaining('left the outcome of this state unknown')]);
  expect(save.warnings).toEqual([expect.stringContaining('left this delayed state unknown')]);
  expect(after.warnings).toEqual([expect.stringContaining('did not foresee this change')]);
  expect(site.onHost('saved')).toBe('42\n');
});

test('a guess may give way to knowledge, and a diff that was unknown may be any', async () => {
  const site = tree({
    'init.sls': `
build: {cmd.run: [name: 'echo built > HERE/made']}
copy: {file.managed: [name: 'HERE/copy', source: 'HERE/made']}
edit: {file.append: [name: 'HERE/sub/edited', text: more]}
`,
  });
  site.editHost('copy', 'old\n');
  const plan = await site.dryRun();
  site.editHost('made', 'early\n');
  site.editHost('copy', 'other\n');
  fs.mkdirSync(fleet.path(site.sls, 'a/sub'));
  expect(byId(await apply(plan)).copy.warnings).toEqual([expect.stringContaining('unknown')]);
  expect([site.onHost('copy'), site.onHost('sub/edited')]).toEqual(['built\n', 'more\n']);
});

test('an edit on the host that no prediction shows makes a plan stale', async () => {
  const site = tree({
    'init.sls': `
hidden: {file.managed: [name: 'HERE/hidden', contents: new, show_changes: False]}
binary: {file.managed: [name: 'HERE/binary', contents: new]}
checked: {file.managed: [name: 'HERE/checked', contents: new, show_changes: False, check_cmd: 'true']}
mode: {file.managed: [name: 'HERE/mode', mode: '0400', replace: False]}
kind: {file.absent: [name: 'HERE/kind']}
log: {file.absent: [name: 'HERE/log']}
`,
  });
  const at = (file) => fleet.path(site.sls, 'a', file);
  for (const file of ['hidden', 'binary', 'checked', 'mode', 'kind', 'log']) site.editHost(file, '\0old');
  const plan = await site.dryRun();
  for (const file of ['hidden', 'binary', 'checked', 'log']) site.editHost(file, '\0fix');
  fs.chmodSync(at('mode'), 0o700);
  fs.rmSync(at('kind'));
  site.editHost('kind/precious', '');
  expect(await apply(plan)).toBe(
    staleFor(...['hidden', 'binary', 'checked', 'mode', 'kind'].map((file) => `${at(file)} has changed on the host`)),
  );
});

test('the text of a delayed render is held to the plan, though what it gives is unknown', async () => {
  const init = "caller: {cmd.run: [name: 'true', delayed_render: [block: later, sls: .more]]}\n#!delayed_block later\n";
  const texts = (id) => ({ 'init.sls': `${init}${id}: test.nop\n#!end_delayed_block`, 'more.sls': `${id}2: test.nop` });
  const site = tree(texts('reviewed'));
  const plan = await site.dryRun();
  site.write(texts('slipped'));
  expect(await apply(plan)).toBe(
    staleFor(...['init', 'more'].map((name) => `the file salt://${site.sls}/${name}.sls has changed`)),
  );
});

test('a dry run in which a state would fail is applied as it was read', async () => {
  const site = tree({ 'init.sls': `bad: test.fail_without_changes${SITE['init.sls'].split('\n', 2).join('\n')}` });
  const { bad, first } = byId(await apply(`plan=${await jidOf('a', 'state.apply', site.sls, 'test=True')}`));
  expect([bad.result, first.result, site.onHost('first')]).toEqual([false, true, 'one\n']);
});

test('a delayed render that the dry run showed is checked, and like the catalog is compiled once', async () => {
  const sls = (contents) => `
{% do salt['cmd.shell']('echo >> ' ~ pillar.log ~ '.first') %}
caller: {test.nop: [delayed_render: [block: later]]}
#!delayed_block later
{% do salt['cmd.shell']('echo >> ' ~ pillar.log ~ '.later') %}
late: {file.managed: [name: 'HERE/late', contents: ${contents}]}
#!end_delayed_block
`;
  const site = tree({ 'init.sls': sls('one') });
  const plan = await site.dryRun('a', `pillar={log: ${fleet.path(site.sls, 'a/log')}}`);
  site.write({ 'init.sls': sls('two') });
  expect(await apply(plan)).toBe(staleFor('in a delayed render, the state late (file.managed) has changed'));
  site.write({ 'init.sls': sls('one') });
  expect(byId(await apply(plan)).late).toMatchObject({ result: true });
  expect(['late', 'log.first', 'log.later'].map((file) => site.onHost(file))).toEqual(['one\n', '\n\n\n', '\n\n\n']);
});

test('a render that was reviewed for a caller with nothing to do fails if that caller acts after all', async () => {
  const site = tree({
    'init.sls': `
spoil: {cmd.run: [name: 'echo spoilt > HERE/conf']}
caller: {file.managed: [name: 'HERE/conf', contents: good, delayed_render: [block: later]]}
#!delayed_block later
late: {file.managed: [name: 'HERE/late', contents: '{{ prev_ret.changes | length }}']}
#!end_delayed_block
`,
  });
  site.editHost('conf', 'good\n');
  const { later } = byId(await apply(await site.dryRun()));
  expect(later).toMatchObject({ result: false, comment: expect.stringContaining('its caller has made changes') });
  expect(site.onHost('late')).toBeUndefined();
});

test('a template that tells a dry run from a real one cannot slip other contents in', async () => {
  const site = tree({ ...SITE, 'conf.j2': '{{ opts.test }}' });
  expect(await apply(await site.dryRun())).toContain('conf would be given other contents');
});

test('the random salt of a known host does not make a plan stale', async () => {
  const site = tree({ 'init.sls': "db: {ssh_known_hosts.present: [key: AAAA, enc: ed25519, config: 'HERE/known']}" });
  expect(await apply(await site.dryRun())).not.toEqual(expect.any(String));
  expect(site.onHost('known')).toMatch(/^\|1\|.* AAAA\n$/);
});

test('the lock is held from the check on', async () => {
  const site = tree({ 'init.sls': "held: {test.succeed_with_changes: [onlyif: 'sh HERE/guard']}" });
  site.editHost('guard', '');
  const plan = await site.dryRun();
  const hold = new Hold(fleet, 'check');
  site.editHost('guard', hold.command);
  const applying = apply(plan);
  await hold.reached();
  expect(await apply(site.sls)).toEqual([expect.stringContaining('"state.apply" is running')]);
  hold.release();
  expect(byId(await applying).held.result).toBe(true);
});

test('a minion that was not in the dry run, or could not compile it, is refused, and the others go on', async () => {
  const site = tree({
    'init.sls': `${SITE['init.sls'].split('\n')[1]}\n{% if grains.id == 'b' %}{{ nothing }}{% endif %}`,
  });
  const [alone, both] = [await site.dryRun('a'), await site.dryRun('*')];
  expect((await fleet.json('salt', 'b', 'state.apply', alone)).b).toContain('this minion was not in the job');
  expect((await fleet.json('salt', '*', 'state.apply', both)).b).toMatch(/the dry run \d{20} failed on this minion/);
  expect([site.onHost('first'), site.onHost('first', 'b')]).toEqual(['one\n', undefined]);
});

test('a step of an orchestration applies a plan, and fails on a stale one', async () => {
  const site = tree(SITE);
  const jid = (await site.dryRun()).replace('plan=', '');
  site.write({ 'orch.sls': `step: {salt.state: [tgt: a, plan: ${jid}]}`, motd: 'other' });
  expectRefusal(await fleet.run('salt-run', 'state.orchestrate', `${site.sls}.orch`, 'test=True'), 1, STALE);
  site.write(SITE);
  expect((await fleet.run('salt-run', 'state.orchestrate', `${site.sls}.orch`)).code).toBe(0);
  expect(site.onHost('motd')).toBe('hello\n');
});

test('what is not a plan is refused, saying what it is', async () => {
  const site = tree({ 'init.sls': "count: {cmd.run: [name: 'echo >> HERE/runs']}" });
  const [real, ping] = [await jidOf('a', 'state.apply', site.sls), await jidOf('a', 'test.ping')];
  const plan = await site.dryRun();
  const cases = [
    [[`plan=${real}`], `the job ${real} was not a dry run`],
    [[`plan=${ping}`], 'was not a dry run of states, but test.ping'],
    [['plan=29990101000000000000'], 'there is no job 29990101000000000000'],
    [['plan=20200101000000000000'], 'has been pruned'],
    [['plan='], "'' is not the id of a job"],
    [['plan=None'], "'None' is not the id of a job"],
    [[plan, 'concurrent=True'], 'another run could change the host'],
  ];
  for (const [args, reason] of cases) expectRefusal(await fleet.salt('a', 'state.apply', site.sls, ...args), 1, reason);
  expectRefusal(await fleet.salt('a', 'state.single', 'test.nop', 'x', plan), 1, 'state.single cannot apply one');
  expectRefusal(await fleet.saltCall('a', 'state.apply', site.sls, 'plan='), 1, "'' is not the id of a job");
  expectRefusal(await fleet.saltCall('a', 'state.apply', site.sls, `plan=${real}`), 1, 'was not a dry run');
  expectRefusal(await fleet.saltCall('a', '--local', 'state.apply', plan), 1, 'a master keeps the plans');
  expect(site.onHost('runs')).toBe('\n');
});
