import fs from 'node:fs';
import { builtCommands, runProgram } from '../support/programs';
import { Workshop } from './workshop';

const ALL = ['db1', 'web1', 'web2'];

let shop;
beforeEach(() => (shop = new Workshop()));
afterEach(() => shop.remove());

const places = (findings) => findings.map(({ file, line }) => `${file}:${line}`);
const saying = (text, more = {}) => expect.objectContaining({ message: expect.stringContaining(text), ...more });

it('passes a sound tree, and leaves nothing behind', async () => {
  shop.writeTree({
    'pillar/app.sls': 'port: {{ 80 if grains.os == "Debian" else 81 }}\n',
    'salt/app.sls': '/etc/app.conf:\n  file.managed: [{source: salt://app.j2}, {template: jinja}]\n',
    'salt/app.j2': 'listen {{ pillar.port }}\n',
  });
  const stdout = '3 minions, 3 states, 3 files: 0 faults, 0 warnings, 0 not checked\n';
  expect(await shop.brine('check', '--strict')).toEqual({ code: 0, stdout, stderr: '' });
  expect(fs.readdirSync(shop.path('tmp'))).toEqual(['.keep']);
});

it('gives each fault once, with its place and its minions, and goes on after it', async () => {
  shop.writeTree({
    'salt/a.sls': "{% if grains.os == 'Rocky' %}\n{{ nothing.here }}\n{% endif %}\nfine: test.nop\n",
    'salt/b.sls': `one: pkg.instaled
two:
  service.running: [{enable: maybe}]
three:
  test.nop: [{require: [{pkg: absent}]}]
/etc/four:
  file.managed: [{source: salt://four.j2}, {template: jinja}]
`,
    'salt/c.sls': "motd: file.managed\n/opt/x: {file.managed: [{source: 'https://example.com/x'}]}\n",
    'salt/four.j2': 'fine\n{{ grains.rack }}\n',
  });
  const report = await shop.json('check');
  expect(report.code).toBe(1);
  expect(report.faults).toEqual([
    saying("'nothing' is undefined", { file: 'salt/a.sls', line: 2, minions: ['db1'] }),
    saying("did you mean 'pkg.installed'", { file: 'salt/b.sls', line: 1, minions: ALL }),
    saying("'enable' of service.running must be True or False", { line: 2, minions: ALL }),
    saying('pkg: absent', { line: 4, minions: ['web1', 'web2'] }),
    saying("'motd' is not an absolute path", { file: 'salt/c.sls', line: 1 }),
    saying('needs a source_hash', { line: 2 }),
    saying('rack', { file: 'salt/four.j2', line: 2, minions: ALL }),
  ]);
  // The state that it names might have been in the file that did not render.
  expect(report.not_checked).toEqual([saying('pkg: absent', { minions: ['db1'] })]);
});

it('finds a cycle, and a fault in pillar', async () => {
  shop.writeTree({
    'pillar/app.sls': "{% if grains.id == 'db1' %}\nport: [1\n{% endif %}\n",
    'salt/loop.sls': 'a: {test.nop: [{require: [b]}]}\nb: {test.nop: [{require: [a]}]}\n',
  });
  const { faults } = await shop.json('check');
  expect(faults.map(({ file, minions }) => [file, minions])).toEqual([
    ['pillar/app.sls', ['db1']],
    ['salt/loop.sls', ['web1', 'web2']],
  ]);
});

it('warns of unknown arguments, cmd.wait and missing sources, which fail only a strict check', async () => {
  shop.writeTree({
    'salt/a.sls': `/etc/a:
  file.managed: [{source: [salt://gone, salt://lost]}, {makedir: true}]
reload: {cmd.wait: [{cdw: /}]}
/etc/b: {file.recurse: [{source: salt://nowhere}]}
salt://run.sh now: cmd.script
/etc/c: {file.managed: [{source: [salt://gone, 'https://example.com/c']}, {skip_verify: true}]}
`,
  });
  expect(await shop.json('check')).toMatchObject({
    code: 0,
    faults: [],
    warnings: [
      saying('salt://gone, salt://lost', { line: 1 }),
      saying("did you mean 'makedirs'", { line: 1 }),
      saying('cmd.wait with watch is clearer', { line: 3 }),
      saying("no argument 'cdw'", { line: 3 }),
      saying('salt://nowhere does not exist', { line: 4 }),
      saying('salt://run.sh not found', { line: 5 }),
    ],
  });
  expect((await shop.brine('check', '--strict')).code).toBe(1);
});

describe('a host call', () => {
  const touch = (name) => `touch ${shop.path(`called-by-${name}`)}`;
  const called = () => fs.readdirSync(shop.folder).filter((name) => name.startsWith('called-by-'));

  it('is never made, from anywhere, and what depends on it is not checked', async () => {
    const call = (name) => `{{ salt['cmd.run']('${touch(name)}') }}`;
    shop.writeTree({
      'pillar/p.sls': `value: ${call('pillar')}\n`,
      'salt/a.sls': `a: {test.nop: [{name: "${call('state')}"}]}\n`,
      'salt/b.sls': `/etc/b: {file.managed: [{source: salt://b.j2}, {template: jinja}]}
/etc/c: {file.managed: [{source: salt://c.hbs}, {template: handlebars}]}
slot: {test.nop: [{name: '__slot__:salt:cmd.run(${touch('slot')})'}, {unless: '${touch('guard')}'}]}
run: {module.run: [{cmd.run: ['${touch('module')}']}]}
/etc/far: {file.managed: [{source: /etc/hostname}, {template: jinja}]}
later: {cmd.run: [{name: '${touch('command')}'}, {delayed_render: [{block: after}]}]}
#!delayed_block after
${call('delayed')}: test.nop
#!end_delayed_block
`,
      'salt/m.sls': "{{ salt['mine.get']('*', 'ip') }}\n",
      'salt/s.sls': "{{ salt['site.ask']() }}\n",
      'salt/b.j2': call('template'),
      'salt/c.hbs': `{{salt "cmd.run" "${touch('handlebars')}"}}`,
      'salt/_modules/site.mjs': `import fs from 'node:fs';
export default ({ defineQuery }) => [defineQuery({ name: 'site.ask', summary: 'Asks.', parameters: {},
  run: () => fs.writeFileSync('${shop.path('called-by-site')}', '') })];`,
      'salt/_transforms/ask.mjs': `export default { consumes: ['test.nop'], emits: [],
  async transform(states, { call }) { await call('cmd.run', '${touch('transform')}'); } };`,
      'conf/master': `ext_pillar: [{cmd_yaml: '${touch('external')}'}]\n`,
    });
    const report = await shop.json('check', '.', '-c', 'conf');
    expect(called()).toEqual([]);
    expect(report).toMatchObject({ code: 0, faults: [] });
    expect(report.not_checked.map(({ file, message }) => `${file} ${message}`).sort()).toEqual([
      'null a part of pillar depends on a host call, and ext_pillar.cmd_yaml has no answer',
      'null a transform depends on a host call, and cmd.run has no answer',
      'pillar/p.sls a part of pillar depends on a host call, and cmd.run has no answer',
      'salt/a.sls a state file depends on a host call, and cmd.run has no answer',
      'salt/b.j2 a file template depends on a host call, and cmd.run has no answer',
      'salt/b.sls a slot depends on a host call, and cmd.run has no answer',
      "salt/b.sls the delayed block 'after' renders only once its caller has run",
      'salt/b.sls the template /etc/hostname is not in the tree',
      'salt/c.hbs a file template depends on a host call, and cmd.run has no answer',
      'salt/m.sls a state file depends on a host call, and mine.get has no answer',
      'salt/s.sls a state file depends on a host call, and site.ask has no answer',
    ]);
    expect(report.not_checked.every(({ minions }) => minions.length === 3)).toBe(true);
  });

  it('gets the first answer that fits its arguments and its minion', async () => {
    shop.writeTree({
      'salt/a.sls': "a: {{ salt['cmd.run']('which-function', cwd='/') }}\n",
      'answers.yaml': `- {fun: cmd.run, args: [other], return: never}
- {fun: cmd.run, kwargs: {cwd: /tmp}, return: never}
- {fun: cmd.run, args: [which-function], minions: 'G@os:Rocky', return: test.nope}
- {fun: cmd.run, minions: web1, return: test.nop}
`,
    });
    expect(await shop.json('check', '--answers', 'answers.yaml')).toMatchObject({
      states: 2,
      faults: [saying('test.nope', { minions: ['db1'] })],
      not_checked: [
        {
          minions: ['web2'],
          detail: expect.arrayContaining(['- {fun: cmd.run, args: [which-function], kwargs: {cwd: /}, return: ...}']),
        },
      ],
    });
  });

  it('in pillar makes a doubt of a fault that the missing data could explain, and of no other', async () => {
    shop.writeTree({
      'pillar/p.sls': "port: {{ salt['cmd.run']('port') }}\n",
      'salt/a.sls': '{{ pillar.port }}: test.nop\n',
      'salt/b.sls': 'b: pkg.instaled\n',
      'salt/c.sls': '{% if %}\n',
    });
    const report = await shop.json('check');
    expect(places(report.faults)).toEqual(['salt/b.sls:1', 'salt/c.sls:1']);
    expect(places(report.not_checked)).toEqual(['pillar/p.sls:1', 'salt/a.sls:1']);
  });
});

it("applies the master's transforms, and leaves the minion's to the minion", async () => {
  shop.writeTree({
    'salt/a.sls': 'a: motd.line\nb: wall.rule\nc: pkg.instaled\n',
    'salt/_transforms/motd.mjs': `export default { consumes: ['motd.line'], emits: [],
  transform(states, { grains }) { if (grains.os === 'Rocky') throw new Error('no motd on Rocky'); return { remove: states }; } };`,
    'salt/_transforms/wall.mjs': `export default { stage: 'minion', consumes: ['wall.rule'], emits: [],
  transform() { throw new Error('ran'); } };`,
  });
  const report = await shop.json('check');
  expect(report.faults).toEqual([
    saying('no motd on Rocky', { minions: ['db1'] }),
    saying('pkg.instaled', { minions: ['web1', 'web2'] }),
  ]);
  expect(report.not_checked).toContainEqual(saying("the transform 'wall' runs on the minion"));
  expect(report.lacks.map(({ name }) => name)).toEqual(['pkg.instaled']);
});

it('gives up on a fleet when one minion after another runs into a time limit', async () => {
  shop.writeTree({
    'minions.yaml': '{a: {}, b: {}, c: {}, d: {}, e: {}}',
    'conf/master': 'transform_timeout: 0.1\n',
    'salt/a.sls': 'a: test.nop\n',
    // It spins as it loads, or a busy machine would stop it now there and now in its function.
    'salt/_transforms/spin.mjs': 'for (;;);',
  });
  expect(await shop.json('check', '.', '-c', 'conf')).toMatchObject({
    faults: [saying('did not finish', { minions: ['a', 'b', 'c'] })],
    not_checked: [saying('the review stopped', { minions: ['d', 'e'] })],
  });
});

it('names all that Brine lacks, also behind a fault and in branches that no minion takes', async () => {
  shop.writeTree({
    'salt/a.sls': `{% set x = salt['mysql.version']() %}
{% set y = salt.zfs.list() %}
{# salt['only.comment']() #}
db: mysql_database.present
{% if grains.os == 'Windows' %}
key:
  reg:
    - present
{% endif %}
`,
    'salt/b.sls': `/etc/b:
  file.managed:
    - source: salt://b.mako
    - template: mako
    - selinux: {setype: etc_t}
    - use_etag: true
old: {module.run: [{name: lvm.pvdisplay}]}
new: {module.run: [{raid.list: []}, {test.ping: []}, {own.thing: []}]}
guarded: {test.nop: [{onlyif: [{fun: selinux.getenforce}]}]}
`,
    'salt/b.mako': '',
    'salt/c.sls': '#!py\ndef run():\n  return {}\n',
    'salt/orch/deploy.sls': 'web:\n  salt.state:\n    - tgt: web*\n',
    'salt/later/on.sls': '#!delayed_sls\n',
    'pillar/unused/d.sls': "#!jinja|yamlex\n{{ salt['state.show_top']() }}\n",
    'salt/_modules/own.py': '',
    'salt/_grains/rack.py': '',
    'salt/_returners/chat.py': '',
    'salt/_states/ported.py': '',
    'salt/_states/ported.mjs': 'export default () => [];',
  });
  const report = await shop.json('check');
  expect(report.code).toBe(1);
  expect(report.lacks.map(({ kind, name, places: at }) => `${kind} ${name} ${places(at).join()}`)).toEqual([
    'state function mysql_database.present salt/a.sls:4',
    'state function reg.present salt/a.sls:7',
    'execution function lvm.pvdisplay salt/b.sls:7',
    'execution function mysql.version salt/a.sls:1',
    'execution function own.thing salt/b.sls:8',
    'execution function raid.list salt/b.sls:8',
    'execution function selinux.getenforce salt/b.sls:9',
    'execution function state.show_top pillar/unused/d.sls:2',
    'execution function zfs.list salt/a.sls:2',
    'argument selinux of file.managed salt/b.sls:5',
    'argument use_etag of file.managed salt/b.sls:6',
    'renderer mako salt/b.sls:4',
    'renderer py salt/c.sls:1',
    'renderer yamlex pillar/unused/d.sls:1',
    'Python module _grains/rack.py salt/_grains/rack.py:1',
    'Python module _modules/own.py salt/_modules/own.py:1',
    'Python module _returners/chat.py salt/_returners/chat.py:1',
  ]);
  expect(places(report.faults)).toEqual(expect.arrayContaining(['salt/_grains/rack.py:1', 'salt/_modules/own.py:1']));
  expect(places(report.faults)).not.toContain('salt/_returners/chat.py:1');
});

it('hides secrets in faults, and decrypts only when it is told to', async () => {
  shop.write({
    'conf/master': `root_dir: ${shop.folder}\nsecret_pillar: [marked]\nnacl.config: {sk_file: ${shop.path('key')}, pk_file: ${shop.path('key.pub')}}\n`,
  });
  const saltRun = (...args) => runProgram(`${builtCommands}/salt-run`, ['-c', shop.path('conf'), ...args]);
  await saltRun('nacl.keygen', `sk_file=${shop.path('key')}`);
  const sealed = (await saltRun('nacl.enc', 'sealed-words')).stdout.trim();
  shop.writeTree({
    'pillar/p.sls': `#!yaml|nacl\nsealed: NACL[${sealed}]\nmarked: marked-words\n`,
    'salt/a.sls': `a: {service.running: [{enable: {{ pillar.marked }} }]}
b: {test.nop: [{require: [{{ pillar.sealed }}]}]}
{% if pillar.sealed == 'sealed-' ~ 'words' %}decrypted: test.nop{% endif %}
`,
    'salt/b.sls': "{{ salt['cmd.run']('login ' ~ pillar.marked ~ pillar.sealed) }}\n",
  });
  const [sealedUp, opened] = [
    await shop.json('check', '.', '-c', 'conf'),
    await shop.json('check', '.', '-c', 'conf', '--decrypt'),
  ];
  expect([sealedUp.states, opened.states]).toEqual([6, 9]);
  expect(sealedUp.not_checked).toContainEqual(saying('were not decrypted'));
  expect(opened.not_checked).not.toContainEqual(saying('were not decrypted'));
  expect(opened.faults).toEqual([saying('<redacted>')]);
  expect(JSON.stringify([sealedUp, opened])).not.toMatch(/-words/);
});

it("takes other layouts from flags, or from the master's config", async () => {
  shop.write({
    'states/top.sls': "base: {'N@webs': [formula]}\n",
    'vendor/formula.sls': "{{ pillar.name }}: {{ salt['config.get']('fun') }}\n",
    'data/top.sls': "base: {'*': [p]}\n",
    'data/p.sls': 'name: x\n',
    'conf/minion': 'fun: test.nop\n',
    'conf/master': JSON.stringify({
      nodegroups: { webs: 'web*' },
      file_roots: { base: [shop.path('states'), shop.path('vendor')] },
      pillar_roots: { base: [shop.path('data')] },
    }),
  });
  const config = ['-c', 'conf', '--minion-config-dir', 'conf'];
  const roots = ['--file-root', 'states', '--file-root', 'base=vendor', '--pillar-root', 'data'];
  const expected = { code: 0, states: 2, warnings: [saying('no top file gives', { minions: ['db1'] })] };
  expect(await shop.json('check', ...config)).toMatchObject(expected);
  expect(await shop.json('check', '.', ...config, ...roots)).toMatchObject(expected);
});

it('fails a tree that gives no minion any state', async () => {
  shop.write({ 'salt/web.sls': 'a: test.nop\n' });
  expect(await shop.json('check')).toMatchObject({ code: 1, faults: [saying('no top file gives', { minions: ALL })] });
});

it("keeps a minion's text from acting on the terminal", async () => {
  shop.writeTree({ 'salt/a.sls': 'a: pkg.instaled\n', 'minions.yaml': '"web\\e[2J\\nfault": {}\n' });
  expect((await shop.brine('check')).stdout).toContain('on web\\x1b[2J\\nfault\n');
});

it.each([
  [['nowhere'], {}, 'there is no folder nowhere'],
  [['tmp'], {}, 'tmp holds no folder salt/'],
  [['--minions', 'lost.json'], {}, 'cannot read the minions file lost.json: no such file or directory'],
  [[], { 'minions.yaml': 'web1:\n  os: [Debian\n' }, 'minions.yaml:'],
  [['--answers', 'a.yaml'], { 'a.yaml': '- fun: cmd.run\n  retrun: x\n' }, "a.yaml:2:3: an answer has no key 'retrun'"],
])('refuses %j %j', async (args, files, message) => {
  shop.writeTree({ 'salt/a.sls': 'a: test.nop\n', ...files });
  expect(await shop.brine('check', ...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

describe('graph', () => {
  beforeEach(() =>
    shop.writeTree({
      'salt/web.sls': `nginx: {service.running: [{require: [{pkg: 'a"b'}]}, {listen: [{file: conf}]}]}
conf: {file.managed: [{name: /etc/n}, {watch_in: [{service: nginx}]}]}
'a"b': pkg.installed
drain: {cmd.run: [{prereq: [{file: conf}]}]}
`,
    }),
  );

  it('has an edge for each requisite, from what comes first', async () => {
    const { states, edges } = await shop.json('graph', '--id', 'web1');
    expect(edges.map(({ from, to, kind }) => `${states[from].id} ${kind} ${states[to].id}`).sort()).toEqual([
      'a"b require nginx',
      'conf listen nginx',
      'conf watch nginx',
      'drain prereq conf',
    ]);
  });

  it('quotes names for Graphviz and Mermaid', async () => {
    const { stdout } = await shop.brine('graph', '--id', 'web1');
    expect(stdout).toMatch(
      /^digraph "web1" \{\n.*s0 \[label="pkg.installed\\na\\"b"\];.*s0 -> s3 \[label="require"\];/s,
    );
    const mermaid = (await shop.brine('graph', '--id', 'web1', '--out=mermaid')).stdout;
    expect(mermaid).toMatch(/^flowchart LR\n.*s0\["pkg.installed<br>a#34;b"\].*s0 -->\|require\| s3/s);
  });

  it('needs a minion that the file has', async () => {
    expect(await shop.brine('graph', '--id', 'web11')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("did you mean 'web1'"),
    });
  });
});

it('finds a cycle beside a file that was left out, and draws it', async () => {
  shop.writeTree({
    'salt/asks.sls': "# {{ salt['cmd.run']('id') }}\n",
    'salt/loop.sls': 'a: {test.nop: [{require: [b]}]}\nb: {test.nop: [{watch: [a]}]}\n',
  });
  expect(await shop.json('check')).toMatchObject({ code: 1, faults: [saying('form a cycle', { minions: ALL })] });
  expect((await shop.json('graph', '--id', 'db1')).edges).toEqual([
    { from: 1, to: 0, kind: 'require' },
    { from: 0, to: 1, kind: 'watch' },
  ]);
});

it('renders a command that is a template, misses no delayed file, and says once what names each minion', async () => {
  shop.write({ 'minions.yaml': 'n1:\nn2:\nn3:\nn4:\n' });
  shop.writeTree({
    'salt/a.sls': `say: {cmd.run: [{name: '{% raw %}{{ nothing }}{% endraw %}'}, {template: jinja}]}
/etc/own: {file.managed: [{source: 'salt://{{ grains.id }}.conf'}]}
later: {test.nop: [{delayed_render: [{sls: absent}]}]}
`,
  });
  const minions = ['n1', 'n2', 'n3', 'n4'];
  expect(await shop.json('check')).toMatchObject({
    faults: [saying("'nothing' is undefined", { file: 'salt/a.sls', line: 1, minions })],
    warnings: [saying('salt://<minion id>.conf', { minions }), saying("'absent' does not exist")],
  });
});

it('does not take a slip in the minions file for a minion that was away', async () => {
  shop.writeTree({ 'salt/a.sls': 'a: test.nop', 'minions.yaml': 'web1: {os: Debian}\nweb2: Debian\n' });
  const stderr = expect.stringContaining("the grains of 'web2' must be a mapping");
  expect(await shop.brine('check')).toMatchObject({ code: 2, stderr });
});
