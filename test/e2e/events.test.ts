import { dict, toPlain } from '@brine/core';
import { connectToMaster, fromMinion, fromOperator, hear, KeyPair, routes, toOperator } from '@brine/transport';
import { docPage, fileShownIn } from '../support/doc-page';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { Repository } from '../support/repository';
import { removeFolder } from '../support/scratch';
import { waitFor } from '../support/wait';

const page = docPage('events.md');
const files = {
  'salt/deploy.sls': fileShownIn(page, '/srv/salt/deploy.sls'),
  'pillar/top.sls': "base: {'*': [app]}",
  'pillar/app.sls': 'password: correct-horse',
};

let fleet, played, listener;
const oddKeys = new KeyPair();
const heard = [];
const tagged = (wanted) => heard.filter(({ tag }) => (wanted.test ? wanted.test(tag) : tag === wanted));
const first = async (tag) => (await waitFor(`the event ${tag}`, () => tagged(tag)[0])).data;

beforeAll(async () => {
  fleet = await Fleet.create({ files, master: { secret_pillar: ['password'] } });
  new Repository(fleet.path('remote')).commit({ 'empty.sls': '' });
  const git = {
    fileserver_backend: ['roots', 'gitfs'],
    gitfs_remotes: [`file://${fleet.path('remote')}`],
    fileserver_events: true,
  };
  fleet.write({ 'master/master.d/git.conf': JSON.stringify(git) });
  await fleet.startMaster();
  listener = await connectToMaster(fleet.path('master/var/run/salt/master'));
  listener.serve(routes(hear(toOperator.event, ({ tag, data }) => heard.push({ tag, data: toPlain(data) }))), null);
  listener.request(fromOperator.listen, '*').catch(() => undefined);
  await listener.request(fromOperator.listKeys, null);
  await fleet.startMinions({ web1: { grains: { role: 'web' }, start_event_grains: ['role'] } });
  played = new PlayedMinions(fleet);
});
afterEach(() => played.hangUp());
afterAll(() => {
  listener.lose('the test has ended');
  return fleet.remove();
});

test("a job gives Salt's four events in order, and a minion's start names the grains that it chose", async () => {
  const { jid } = await first(/\/ret\/web1$/);
  const tags = tagged(new RegExp(jid)).map(({ tag }) => tag.replace(jid, 'JID'));
  expect(tags).toEqual(['JID', 'salt/job/JID/new', 'salt/job/JID/publish', 'salt/job/JID/ret/web1']);
  expect((await first('salt/minion/web1/start')).grains).toEqual({ role: 'web' });
});

test("the page's states send nothing in a dry run, and their events in a real one", async () => {
  await fleet.salt('web1', 'state.apply', 'deploy', 'test=True');
  expect(await fleet.salt('web1', 'state.apply', 'deploy')).toMatchObject({ code: 0 });
  expect(await first('myco/web/deployed')).toMatchObject({
    id: 'web1',
    data: { grains: { role: 'web' }, release: 42 },
  });
  const [{ data }, ...more] = tagged(/^salt\/state_result\/\d+\/web1\/installed$/);
  expect(data.data.ret).toMatchObject({ __id__: 'install', result: true });
  expect([more, tagged('myco/web/deployed').length]).toEqual([[], 1]);
});

test('the functions send under the id of the connection, without secrets', async () => {
  await fleet.saltCall('web1', 'event.send', 'a/sent', '{id: db1}', 'with_pillar=True', 'more=1');
  expect(await first('a/sent')).toEqual({
    ...{ id: 'web1', tag: 'a/sent', pretag: null, cmd: '_minion_event' },
    data: { id: 'db1', more: 1, pillar: { password: '<redacted>' } },
    _stamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}$/),
  });
  await fleet.salt('web1', 'event.fire_master', 'update', 'salt/fileserver/update', 'preload={why: push}');
  expect(await first('salt/fileserver/update')).toMatchObject({ id: 'web1', data: 'update', why: 'push' });
  await fleet.run('salt-run', 'event.send', 'a/own', '{n: 1}');
  expect(await first('a/own')).toEqual({ n: 1, _stamp: expect.any(String) });
});

test('each tag on the page is fired with the keys that it lists, and no minion can send it', async () => {
  const channel = await played.join('db1');
  await fleet.run('salt-key', '-y', '-d', 'db1');
  await channel.closed;
  removeFolder(fleet.path('remote'));
  await fleet.run('salt-run', 'fileserver.update');
  const forger = await played.join('forger');
  const rows = [...page.matchAll(/^\| `(\S+)` +\| ([^.|]*)/gm)];
  expect(rows.length).toBeGreaterThan(10);
  for (const [, shown, keys] of rows) {
    const pattern = new RegExp(`^${shown.replace('JID', '\\d{20}').replace('ID', 'web1').replace('NAME', '\\w+')}$`);
    const listed = [...keys.matchAll(/`(.*?)`/g)].map(([, key]) => key);
    expect(Object.keys(await first(pattern))).toEqual(expect.arrayContaining([...listed, '_stamp']));
    const [{ tag }] = tagged(pattern);
    await expect(forger.request(fromMinion.event, { tag, data: null })).rejects.toThrow('forger cannot send it');
  }
});

test("a git hook on a minion may send the tag of a fetch, and is told from the master's by its id", async () => {
  const tag = 'salt/fileserver/gitfs/update';
  await fleet.run('salt-run', 'fileserver.update');
  expect(Object.keys(await first(tag))).toEqual(['backend', 'changed', 'remote', '_stamp']);
  await (await played.join('hook')).request(fromMinion.event, { tag, data: 'update' });
  await waitFor("the hook's event", () => tagged(tag).some(({ data }) => data.id === 'hook'));
});

test.each([
  [{ tag: 'salt/minion/odd/web1/start' }, 'cannot send it'],
  [{ tag: 'salt/beacon/web1/load' }, 'cannot send it'],
  [{ tag: 'salt/netapi/hook/deploy' }, 'cannot send it'],
  [{ tag: 'a\nsalt/auth' }, 'one line'],
  [{ tag: 'a', preload: dict({ id: 'web1' }) }, "preload cannot set 'id'"],
  [{ tag: 'a', data: 'x'.repeat(2 ** 20) }, 'over its limit'],
])('a bad event is refused: %#', async (event, message) => {
  const { channel } = await played.dial('odd', oddKeys);
  await expect(channel.request(fromMinion.event, { data: null, ...event })).rejects.toThrow(message);
});

test('a flood is slowed and then refused, and every event that was not refused arrives in order', async () => {
  const channel = await played.join('flood');
  const padding = 'x'.repeat(800_000);
  const sends = Array.from({ length: 60 }, (_, n) =>
    channel.request(fromMinion.event, { tag: 'flood', data: [n, padding] }),
  );
  const outcomes = await Promise.allSettled(sends);
  const taken = outcomes.flatMap(({ status }, n) => (status === 'fulfilled' ? [n] : []));
  expect(outcomes.find(({ reason }) => reason).reason.message).toContain('a minion may send 200 a second');
  expect(taken.length).toBeGreaterThanOrEqual(20);
  await waitFor('the events', () => tagged('flood').length === taken.length);
  expect(tagged('flood').map(({ data }) => data.data[0])).toEqual(taken);
});

test('a listener that does not read is cut off with a message, and holds nobody up', async () => {
  const slow = fleet.start('salt-run', 'master', ['state.event', 'bulk/*']);
  try {
    const send = (channel, data) => channel.request(fromMinion.event, { tag: 'bulk/data', data });
    const senders = await Promise.all(['bulk1', 'bulk2', 'bulk3'].map((id) => played.join(id)));
    await waitFor('the listener', () => send(senders[0], null).then(() => slow.stdout !== ''));
    slow.signal('SIGSTOP');
    for (const channel of senders) for (let n = 0; n < 5; n++) await send(channel, 'x'.repeat(1_000_000));
    await fleet.waitForLog('master', 'cut off a listener to bulk/*');
    expect(await fleet.json('salt', 'web1', 'test.ping')).toEqual({ web1: true });
    slow.signal('SIGCONT');
    expect(await slow.finished).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('faster than they were read'),
    });
    expect(listener.isOpen).toBe(true);
  } finally {
    await slow.stop('SIGKILL');
  }
});
