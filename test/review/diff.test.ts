import fs from 'node:fs';
import path from 'node:path';
import { dict, fromPlain } from '@brine/core';
import { dumpJson, parseJson } from '@brine/formats';
import { Workshop } from './workshop';

const ALL = ['db1', 'web1', 'web2'];

let shop;
beforeEach(() => (shop = new Workshop()));
afterEach(() => shop.remove());

/** Writes `old`, and `new` as that with `edits` over it. */
function trees(files, edits) {
  shop.writeTree(files, 'old');
  shop.writeTree({ ...files, ...edits }, 'new');
}

const briefly = ({ groups }) =>
  groups.map(({ minions, changes }) => [minions, changes.map(({ kind, change, name }) => `${kind} ${change} ${name}`)]);

it('groups the minions that have the same difference', async () => {
  const states = `/etc/app.conf: {file.managed: [{source: salt://app.j2}, {template: jinja}]}\n`;
  trees(
    {
      'pillar/p.sls': 'port: 80\n',
      'salt/app.sls': `${states}gone: test.nop\napp: {service.running: [{enable: false}]}\n`,
      'salt/app.j2': 'name {{ grains.id }}\nport {{ pillar.port }}\n',
    },
    {
      'pillar/p.sls': "port: {{ 8080 if grains.os == 'Debian' else 80 }}\n",
      'salt/app.sls': `${states}app: {service.running: [{enable: true}]}\nvim: {pkg.installed: [{version: '9'}]}\n`,
    },
  );
  expect(await shop.brine('diff', 'old', 'new')).toEqual({
    code: 1,
    stderr: '',
    stdout: `On db1, web1, web2:
  - test.nop: gone  (salt/app.sls:2)
  ~ service.running: app  (salt/app.sls:2)
      enable: False -> True
  + pkg.installed: vim  (salt/app.sls:3)
      version: '9'

On web1, web2:
  ~ file /etc/app.conf
      @@ -1,2 +1,2 @@
       name web1
      -port 80
      +port 8080

Differences on 3 of 3 minions
`,
  });
});

it('sees no difference in a move to another file, or in the clock and chance', async () => {
  const states = `a: {cron.present: [{minute: {{ range(10**5) | random }} }, {comment: {{ salt['random.get_str'](20) | json }} }]}
/etc/a: {file.managed: [{source: salt://a.j2}, {template: jinja}]}
`;
  const template = { 'salt/a.j2': "{{ 20 | random_str }} {{ 'now' | strftime('%s.%f') }}\n" };
  shop.writeTree({ 'salt/one.sls': states, ...template }, 'old');
  shop.writeTree({ 'salt/two.sls': `# Moved.\n${states}`, ...template }, 'new');
  expect(await shop.brine('diff', 'old', 'new')).toMatchObject({ code: 0, stdout: 'No difference on 3 minions\n' });
});

it('sees order, names, and every kind of file that a state takes from the tree or pillar', async () => {
  const files = `/srv/site: {file.recurse: [{source: salt://site}, {template: jinja}]}
/etc/d.json: {file.serialize: [{dataset_pillar: data}, {serializer: json}]}
/etc/p: {file.managed: [{contents_pillar: 'data:n'}]}
setup: {cmd.script: [{source: salt://setup.sh}]}
/etc/hosts: {file.append: [{source: salt://hosts.j2}]}
`;
  trees(
    {
      'pillar/p.sls': 'data: {n: 1}\n',
      'salt/a.sls': `${files}x: test.nop\ny: test.nop\nz: test.nop\ntools: {pkg.installed: [{names: [git, vim]}]}\n`,
      ...{
        'salt/site/index': '{{ pillar.data.n }}\n',
        'salt/setup.sh': 'true\n',
        'salt/hosts.j2': '{{ pillar.data.n }}\n',
      },
    },
    {
      'pillar/p.sls': 'data: {n: 2}\n',
      'salt/a.sls': `${files}y: test.nop\nz: test.nop\nx: test.nop\ntools: {pkg.installed: [{names: [git]}]}\n`,
      ...{ 'salt/site/logo': '\0', 'salt/setup.sh': 'false\n' },
    },
  );
  expect(briefly(await shop.json('diff', 'old', 'new'))).toEqual([
    [
      ALL,
      [
        'state removed pkg.installed: tools (vim)',
        'order changed test.nop: x',
        'file changed /srv/site/index',
        'file changed /etc/d.json',
        'file changed /etc/p',
        'file changed salt://setup.sh (cmd.script: setup)',
        'file changed salt://hosts.j2 (file.append: /etc/hosts)',
        'file added /srv/site/logo',
      ],
    ],
  ]);
});

it('shows that a secret changed, and neither value', async () => {
  const pillar = (age) => `#!yaml|nacl\nmarked: ${age}-marked-words\nsealed: NACL[${age}]\nplain: ${age}-plain-words\n`;
  shop.write({ 'conf/master': 'secret_pillar: [marked]\n' });
  trees(
    {
      'pillar/p.sls': pillar('old'),
      'salt/a.sls': `/etc/a: {file.managed: [{contents_pillar: marked}]}
/etc/b: {file.managed: [{contents_pillar: sealed}]}
/etc/c: {file.managed: [{contents: {{ pillar.plain }} }, {show_changes: false}]}
login: {cmd.run: [{name: 'login {{ pillar.marked }}'}]}
ann: {user.present: [{password: {{ pillar.plain }} }]}
site: {git.latest: [{name: 'https://ann:{{ pillar.plain }}@example.com/site'}, {target: /srv/site}]}
`,
    },
    { 'pillar/p.sls': pillar('new') },
  );
  const report = await shop.json('diff', 'old', 'new', '-c', 'conf');
  expect(report.groups[0].changes).toHaveLength(7);
  expect(JSON.stringify(report)).not.toMatch(/-words|undecrypted/);
});

it('never passes an edit to what it cannot render for no difference', async () => {
  const call = "{{ salt['cmd.run']('uptime') }}";
  const states = `/etc/a: {file.managed: [{source: salt://a.j2}, {template: jinja}]}\n`;
  const same = {
    'salt/a.sls': states,
    'salt/a.j2': `${call}\n`,
    'salt/b.sls': 'b: test.nop\n',
    'salt/c.sls': `c: ${call}\n`,
  };
  trees(same, { 'salt/a.j2': `${call}!\n`, 'salt/b.sls': `b: ${call}\n`, 'salt/_grains/rack.sh': '' });
  const report = await shop.json('diff', 'old', 'new');
  expect(briefly(report)).toEqual([
    [ALL, ['source changed /etc/a', 'source changed salt/b.sls', 'source changed salt/_grains/rack.sh']],
  ]);
  expect(report.not_checked.map(({ file, side }) => [file, side])).toEqual([
    ['salt/a.j2', undefined],
    ['salt/b.sls', 'new'],
    ['salt/c.sls', undefined],
  ]);
  expect(await shop.brine('diff', 'old', 'old')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 not checked'),
  });
  expect((await shop.brine('diff', 'old', 'old', '--strict')).code).toBe(2);
});

it('compares the other minions when a tree fails for one', async () => {
  trees(
    { 'salt/a.sls': 'a: test.nop\n' },
    { 'salt/a.sls': "{{ 'b' if grains.os == 'Debian' else oops }}: test.nop\n" },
  );
  const report = await shop.json('diff', 'old', 'new');
  expect(report).toMatchObject({ code: 2, faults: [{ file: 'salt/a.sls', side: 'new', minions: ['db1'] }] });
  expect(briefly(report)).toContainEqual([
    ['web1', 'web2'],
    ['state removed test.nop: a', 'state added test.nop: b'],
  ]);
});

describe('git revisions', () => {
  const commit = (...where) => {
    shop.git(...where, 'add', '--all');
    shop.git(...where, 'commit', '--quiet', '--message=Edit');
  };

  beforeEach(() => {
    shop.git('init', '--quiet');
    shop.write({ '.gitignore': 'tmp\n', '.gitattributes': '*.sls export-ignore\n' });
    shop.writeTree({ 'salt/a.sls': 'a: test.nop\n' }, 'site');
    commit();
  });

  it('are read from a folder of the repository, with submodules, and the work tree is left alone', async () => {
    shop.write({ 'site/salt/lib/init.sls': 'b: test.nop\n', 'site/salt/a.sls': 'include: [lib]\na: test.nop\n' });
    shop.git('-C', 'site/salt/lib', 'init', '--quiet');
    commit('-C', 'site/salt/lib');
    commit();
    shop.write({ 'site/salt/lib/init.sls': 'c: test.nop\n' });
    const status = shop.git('status', '--porcelain');
    expect(briefly(await shop.json('diff', 'HEAD~', 'HEAD', '--repo', 'site'))).toEqual([
      [ALL, ['state added test.nop: b']],
    ]);
    expect(briefly(await shop.json('diff', 'HEAD', 'site', '--repo', 'site'))).toEqual([
      [ALL, ['state removed test.nop: b', 'state added test.nop: c']],
    ]);
    expect(shop.git('status', '--porcelain')).toBe(status);
    expect(fs.readdirSync(shop.path('tmp'))).toEqual(['.keep']);
  });

  it.each(['nowhere', '--all'])('refuse %s', async (revision) => {
    expect(await shop.brine('diff', '--', revision, 'HEAD')).toMatchObject({
      code: 2,
      stderr: `ERROR: '${revision}' is no folder, and the git repository ${shop.folder} has no such revision\n`,
    });
  });
});

describe("Salt's lowstate", () => {
  // What Salt 3007.1 printed for the tree beside it.
  const sample = path.join(__dirname, 'salt-lowstate');
  const chunks = parseJson(fs.readFileSync(path.join(sample, 'lowstate.json'), 'utf8'), 'sample').get('web1');
  const against = (returns, layout = (all) => dumpJson(dict(all))) => {
    shop.write({ 'salt.json': layout(returns) });
    return shop.json('diff', 'salt.json', sample);
  };
  const streamed = (returns) =>
    Object.entries(returns)
      .map(([id, value]) => `${dumpJson(dict({ [id]: value }), { indent: 4 })}\n`)
      .join('');

  it('has no difference from the same tree, whatever form a requisite takes', async () => {
    expect(await against({ web1: chunks, web2: chunks, db1: chunks })).toMatchObject({
      code: 0,
      minions: 3,
      groups: [],
      not_checked: [
        { message: "'minute' of cron.present: dice comes out differently each time" },
        { message: "'comment' of cron.present: dice comes out differently each time" },
      ],
    });
  });

  it('differs in each argument, requisite, state and position that is not the same', async () => {
    const edited = (id, edit) =>
      chunks.map((chunk) => (chunk.get('__id__') === id ? new Map([...chunk, ...fromPlain(edit)]) : chunk));
    const post = chunks.find((chunk) => chunk.get('__id__') === 'post');
    const report = await against(
      {
        web1: edited('/etc/b', { mode: 600 }).filter((chunk) => chunk.get('__id__') !== 'dice'),
        web2: edited('svc', { watch: [{ file: '/etc/a' }] }),
        db1: [
          post,
          ...chunks.filter((chunk) => chunk !== post),
          dict({ state: 'test', fun: 'nop', __id__: 'extra', name: 'extra' }),
        ],
      },
      streamed,
    );
    expect(report.code).toBe(1);
    expect(briefly(report)).toEqual([
      [['db1'], ['state removed test.nop: extra', 'order changed test.nop: post']],
      [['web1'], ['state changed file.managed: /etc/b', 'state added cron.present: dice']],
      [['web2'], ['state changed service.running: svc']],
    ]);
    expect(report.groups[2].changes[0].fields).toEqual({
      watch: { old: ['file: /etc/a'], new: ['file: /etc/a', 'test: byname'] },
    });
  });

  it('is not compared for a minion that gave none, and that is said', async () => {
    const report = await against({
      web1: 'Minion did not return. [No response]\nMore.',
      web2: ['Rendering failed\nsecret'],
      web9: [],
    });
    expect(report).toMatchObject({ code: 2, minions: 0, groups: [] });
    expect(report.not_checked.map(({ minions, message }) => `${minions} ${message}`)).toEqual([
      'db1 the lowstate has no entry for the minion',
      'web1 Salt gave no states, only this: Minion did not return. [No response]',
      'web2 Salt gave no states, only this: Rendering failed',
      'web9 the lowstate has minions whose grains the minions file lacks',
    ]);
  });

  it('is not shown where it has in the clear what Brine did not decrypt', async () => {
    shop.writeTree({
      'pillar/p.sls': '#!yaml|nacl\nkey: NACL[abc]\n',
      'salt/a.sls': 'a: {cmd.run: [{name: {{ pillar.key }} }]}\n',
      'salt.json': JSON.stringify({
        web1: [{ state: 'cmd', fun: 'run', __id__: 'a', __sls__: 'a', name: 'plain-words' }],
      }),
    });
    const { stdout } = await shop.brine('diff', 'salt.json');
    expect(stdout).toContain('--decrypt');
    expect(stdout).not.toContain('plain-words');
  });
});

it('sees an edit that no argument shows, whichever state it belongs to', async () => {
  const states = `first: {file.managed: [{name: /twice}, {source: salt://one}, {onlyif: a}]}
second: {file.managed: [{name: /twice}, {source: salt://two}, {onlyif: b}]}
/kept: {file.managed: [{source: salt://two}, {mode: keep}]}
/lost: {file.managed: [{source: salt://three}]}
caller: {test.nop: [{delayed_render: [{sls: .sub.later}]}]}
`;
  const files = { 'salt/one': '1', 'salt/two': '2', 'salt/three': '3', 'salt/sub/later.sls': 'a: test.nop' };
  trees({ 'salt/app.sls': states, ...files }, { 'salt/one': 'I', 'salt/sub/later.sls': 'b: test.nop' });
  fs.chmodSync(shop.path('new/salt/two'), 0o755);
  fs.rmSync(shop.path('new/salt/three'));
  const changed = ['/twice (first)', '/kept (mode)', '/lost'].map((name) => `file changed ${name}`);
  expect(briefly(await shop.json('diff', 'old', 'new'))).toEqual([
    [ALL, [...changed, 'source changed salt/sub/later.sls']],
  ]);
});
