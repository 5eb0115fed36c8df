import fs from 'node:fs';
import { dict, toPlain } from '@brine/core';
import { fromMinion } from '@brine/transport';
import { docPage, fileShownIn } from '../support/doc-page';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';

const page = docPage('mine.md');
const SECRET = 'correct-horse';
const showing = (expression) => `shown: {test.nop: [name: {{ (${expression}) | json | json }}]}`;

const files = {
  'pillar/top.sls': "base: {'web*': [web, own], lb: [peers]}",
  'pillar/web.sls': fileShownIn(page, '/srv/pillar/web.sls'),
  'pillar/own.sls': `app: {port: 800{{ grains.id[-1] }}, tier: front}\ntoken: ${SECRET}-{{ grains.id }}`,
  'pillar/peers.sls': [
    "by_runner: {{ salt['saltutil.runner']('mine.get', tgt='web*', fun='port,release') | json }}",
    "direct: {{ salt['mine.get']('web*', 'release') | json }}",
  ].join('\n'),
  'salt/balancer.sls': fileShownIn(page, '/srv/salt/balancer.sls'),
  'salt/releases.sls': showing("salt['mine.get']('web*', 'release')"),
  'salt/ports.j2': "{{ salt['mine.get']('web*', 'port').values() | join(' ') }}",
};
const web = (release, more) => ({ grains: { role: 'web', release, ipv4: [`10.0.0.${release}`] }, ...more });

let fleet, played, reader;
const call = async (id, ...args) => (await fleet.json('salt', id, ...args))[id];
const namesIn = (results) => Object.values(results).map(({ name }) => name);
const shownTo = async (id, sls) => JSON.parse(namesIn(await call(id, 'state.apply', sls))[0]);
const ask = async (expression, type, names = 'port', channel = reader) =>
  toPlain(await channel.request(fromMinion.readMine, { expression, type, names, excludesAsker: false }));
const PORTS = { web1: 8001, web2: 8002 };

beforeAll(async () => {
  const master = { nodegroups: { fronts: 'G@role:web' }, secret_pillar: ['token'], worker_threads: 1 };
  fleet = await Fleet.create({ files: { ...files, reading: 'first' }, master });
  await fleet.startMaster();
  const mine_functions = { reading: [{ mine_function: 'cmd.run' }, `cat ${fleet.path('reading')}`] };
  await fleet.startMinions({
    web1: web(1),
    web2: web(2, { mine_functions, mine_interval: 0.01 }),
    lb: { grains: { role: 'balancer' } },
  });
  played = new PlayedMinions(fleet);
  reader = await played.join('reader');
  await waitFor('the mine', async () => Object.keys(await ask('*', 'glob')).length === 2);
});
afterAll(() => {
  played.hangUp();
  return fleet.remove();
});

test.each([
  ['glob', 'web*', PORTS],
  ['pcre', 'web[2-9]', { web2: 8002 }],
  ['list', ['web1', 'lb', 'nobody'], { web1: 8001 }],
  ['grain', 'release:2', { web2: 8002 }],
  ['grain_pcre', 'role:w.b', PORTS],
  ['ipcidr', '10.0.0.1', { web1: 8001 }],
  ['nodegroup', 'fronts', PORTS],
  ['compound', 'N@fronts and not I@app:port:8001', { web2: 8002 }],
  ['pillar', 'app:tier:front', PORTS],
  ['pillar', 'token:c*', {}],
  ['pillar_pcre', 'token:c.*', {}],
  ['compound', 'web* and not (I@token:c* or J@token:c.*)', PORTS],
])('a %s target %j from a minion', async (type, expression, expected) => {
  expect(await ask(expression, type)).toEqual(expected);
});

test("mine.get has Salt's shapes, and says what is wrong with a target", async () => {
  expect(await call('web1', 'mine.get', '*', 'port,absent', 'exclude_minion=True')).toEqual({ port: { web2: 8002 } });
  expect(await fleet.saltCall('lb', 'mine.get', 'G@a:b and', 'port')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the target is not valid'),
  });
  expect(await call('web1', 'mine.valid')).toMatchObject({
    'network.ip_addrs': [],
    port: { 'pillar.get': ['app:port', { default: 8080 }] },
  });
});

test('state, file and pillar templates read it', async () => {
  expect(namesIn(await call('lb', 'state.apply', 'balancer'))).toEqual(['backend web1:8001', 'backend web2:8002']);
  await call('lb', 'state.single', 'file.managed', fleet.path('ports'), 'source=salt://ports.j2', 'template=jinja');
  expect(fleet.read('ports')).toBe('8001 8002');
  const pillar = { by_runner: { port: PORTS }, direct: { web1: 1, web2: 2 } };
  expect(await call('lb', 'pillar.items')).toEqual(pillar);
  expect(await fleet.json('salt-run', 'pillar.show_pillar', 'lb')).toEqual(pillar);
});

test('a cached catalog follows the mine, and shows no minion what allow_tgt keeps from it', async () => {
  expect(await shownTo('lb', 'releases')).toEqual({ web1: 1, web2: 2 });
  expect(await shownTo('web1', 'releases')).toEqual({});
  await call('web1', 'mine.send', 'release', 'mine_function=test.echo', 'text=next', 'allow_tgt=[lb, web1]');
  expect(await shownTo('lb', 'releases')).toEqual({ web1: 'next', web2: 2 });
  expect(await shownTo('web1', 'releases')).toEqual({ web1: 'next' });
  expect(await shownTo('web2', 'releases')).toEqual({});
  expect(await fleet.json('salt-run', 'mine.get', '*', 'release')).toEqual({});
  expect((await fleet.json('salt-run', 'cache.mine', 'web1')).web1).toMatchObject({ release: 'next', port: 8001 });
});

test('a template sees what it has just sent, and a scoped delayed block what its caller saw', async () => {
  const get = "salt['mine.get']('lb', 'test.echo')";
  const lines = [
    `{% set before = ${get} %}{% do salt['mine.send']('test.echo', 'sent') %}`,
    `caller: {test.nop: [name: {{ ${get}.lb }}, delayed_render: [block: later]]}`,
    '#!delayed_block later scoped',
    `later: {test.nop: [name: {{ before | length }} and {{ ${get} | length }}]}`,
    '#!end_delayed_block',
  ];
  fleet.write({ 'salt/sending.sls': lines.join('\n') });
  expect(namesIn(await call('lb', 'state.apply', 'sending'))).toEqual(['sent', '0 and 1']);
});

test('a daemon publishes when its pillar brings new functions', async () => {
  fleet.write({ 'pillar/peers.sls': 'mine_functions: {test.ping: }' });
  await call('lb', 'saltutil.refresh_pillar');
  await waitFor('the new value', async () => (await ask('lb', 'glob', 'test.ping')).lb);
});

test('the interval publishes anew, and a function that fails keeps its last value and logs why', async () => {
  fleet.write({ 'reading.new': 'second' });
  fs.renameSync(fleet.path('reading.new'), fleet.path('reading'));
  await waitFor('the new value', async () => (await ask('*', 'glob', 'reading')).web2 === 'second');
  fs.rmSync(fleet.path('reading'));
  await fleet.waitForLog('web2', "the mine function 'reading' failed, and keeps its last value");
  expect(await fleet.salt('web2', 'mine.update', 'clear=True')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No such file'),
  });
  expect(await ask('web2', 'glob', ['reading', 'port'])).toEqual({ reading: { web2: 'second' }, port: { web2: 8002 } });
});

test("a secret reaches its reader's templates, and no return or file of the master's", async () => {
  await call('web1', 'mine.send', 'token', 'mine_function=pillar.get', 'key=token');
  fleet.write({
    'salt/token.sls': `${fleet.path('token')}: {file.managed: [contents: {{ salt['mine.get']('web1', 'token').web1 }}]}`,
  });
  expect(JSON.stringify(await call('lb', 'state.apply', 'token'))).not.toContain(SECRET);
  expect(fleet.read('token')).toBe(`${SECRET}-web1\n`);
  expect(await call('web2', 'mine.get', 'web1', 'token')).toEqual({ web1: '<redacted>' });
  expect(await fleet.json('salt-run', 'mine.get', 'web1', 'token')).toEqual({ web1: '<redacted>' });
  const folder = fleet.path('master/var/cache/salt/master/brine');
  for (const file of ['store.sqlite', 'store.sqlite-wal'])
    expect(fs.readFileSync(`${folder}/${file}`, 'latin1')).not.toContain(SECRET);
});

test('bad entries are named and admit nobody, and the rest of an edit is published', async () => {
  const channel = await played.join('odd');
  const edit = (...put) => channel.request(fromMinion.editMine, { put, remove: [] });
  const only = (expression, type = null) => ({ expression, type });
  await edit({ name: 'kept', value: 1 }, { name: 'withdrawn', value: 2 });
  const faults = await edit(
    { name: 'kept', value: 'x'.repeat(2 ** 20) },
    { name: 'withdrawn', audience: only('lb') },
    { name: 'unparsed', value: 3, audience: only('G@a:b and') },
    { name: 'untyped', value: 4, audience: only('*', 'globb') },
    { name: 'unmatched', value: 5, audience: only('nobody') },
    { name: 'fine', value: dict({ n: 6 }), audience: only('re.*', 'pcre') },
  );
  expect(faults).toEqual(
    [/'kept' was not updated/, /'unparsed'.*not valid/, /'untyped'.*allow_tgt_type/].map(expect.stringMatching),
  );
  const names = ['kept', 'withdrawn', 'unparsed', 'untyped', 'unmatched', 'fine'];
  expect(await ask('odd', 'glob', names)).toEqual({ kept: { odd: 1 }, fine: { odd: { n: 6 } } });
});

test('a regex that runs away is stopped', async () => {
  const channel = await played.join('a'.repeat(60));
  await expect(ask('(a+)+b', 'pcre', 'port', channel)).rejects.toThrow('takes more than 1 second');
  expect(await ask('web.', 'pcre')).toEqual(PORTS);
});

test('delete and flush withdraw, and update publishes again', async () => {
  await call('web1', 'mine.delete', 'port');
  expect(await ask('web1', 'glob', ['port', 'token'])).toEqual({ token: { web1: `${SECRET}-web1` } });
  await call('web1', 'mine.flush');
  expect(await fleet.json('salt-run', 'cache.mine', 'web1')).toEqual({ web1: {} });
  expect(await call('web1', 'mine.update')).toBe(true);
  expect(await ask('*', 'glob')).toEqual(PORTS);
});

test('with mine_enabled: False a daemon publishes only when it is told to', async () => {
  const mine_functions = { quiet: [{ mine_function: 'cmd.run' }, `mktemp ${fleet.path('mined.XXXX')}`] };
  const runs = () => fs.readdirSync(fleet.folder).filter((name) => name.startsWith('mined.')).length;
  await fleet.startMinions({ shy: { mine_enabled: false, mine_functions, mine_interval: 0.01 } });
  await call('shy', 'saltutil.refresh_pillar');
  expect([await ask('shy', 'glob', 'quiet'), runs()]).toEqual([{}, 0]);
  await call('shy', 'mine.update');
  expect([await ask('shy', 'glob', 'quiet'), runs()]).toEqual([{ shy: expect.stringContaining('mined.') }, 1]);
  await fleet.daemon('shy').stop();
  await fleet.run('salt-key', '-y', '-d', 'shy');
});

test('without a master, a minion reads its own', async () => {
  fleet.configureMinion('solo', { ...fleet.roots, id: 'web7', file_client: 'local', ...web(7) });
  const local = async (...args) => JSON.parse((await fleet.saltCall('solo', '--out=json', ...args)).stdout).local;
  expect(await local('mine.update')).toBe(true);
  expect(namesIn(await local('state.apply', 'balancer'))).toEqual(['backend web7:8007']);
  expect(await local('mine.get', 'db*', 'port')).toEqual({});
  await local('mine.delete', 'port');
  expect(await local('state.apply', 'balancer')).toEqual({});
  expect(await local('mine.get', 'I@app:tier:front', 'port,release')).toEqual({ release: { web7: 7 } });
});

describe('with the publishers away, exactly the matching minions are given', () => {
  const expectExactly = async (ports) => {
    const channel = await played.join(`reader-${fleet.daemon('master').pid}-${Object.keys(ports).length}`);
    const part = (id) => (id in ports ? { [id]: ports[id] } : {});
    expect(await ask('*', 'glob', 'port', channel)).toEqual(ports);
    expect(await ask('release:1', 'grain', 'port', channel)).toEqual(part('web1'));
    expect(await ask('not I@app:port:8001', 'compound', 'port', channel)).toEqual(part('web2'));
    expect(await ask('role:db', 'grain', 'port', channel)).toEqual({});
    expect(await ask('*', 'glob', 'release', channel)).toEqual({});
    expect(await fleet.json('salt-run', 'mine.get', 'G@release:2', 'port')).toEqual(part('web2'));
  };

  test('after a restart', async () => {
    await Promise.all(['web1', 'web2', 'lb', 'master'].map((name) => fleet.daemon(name).stop()));
    await fleet.startMaster();
    await expectExactly(PORTS);
  });

  test("after the master's folders have moved", async () => {
    await fleet.daemon('master').stop();
    fs.renameSync(fleet.path('master/var/cache/salt/master'), fleet.path('master/cache-elsewhere'));
    fs.renameSync(fleet.path('master/etc/salt/pki/master'), fleet.path('master/keys-elsewhere'));
    fleet.write({ 'master/master.d/moved.conf': '{cachedir: /cache-elsewhere, pki_dir: /keys-elsewhere}' });
    await fleet.startMaster();
    // The played minions look for the master's key in its old place.
    fs.symlinkSync(fleet.path('master/keys-elsewhere'), fleet.path('master/etc/salt/pki/master'));
    await expectExactly(PORTS);
  });

  test('after a key is deleted, also once another host has taken its id', async () => {
    await fleet.run('salt-key', '-y', '-d', 'web2');
    await played.join('web2');
    await expectExactly({ web1: 8001 });
    await fleet.daemon('master').stop();
    await fleet.startMaster();
    await expectExactly({ web1: 8001 });
  });
});
