import { dict, encode } from '@brine/core';
import { fromMaster, fromMinion, hear } from '@brine/transport';
import { jidIn } from '../e2e/job-records';
import { Api, EVERY_RIGHT } from '../support/api';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import { FILES, SECRET } from './tree';

let api, admin, fleet, played, wired;
beforeAll(async () => {
  api = await Api.create();
  const users = { admin: EVERY_RIGHT, dba: ['@console', { 'db*': ['@view'] }], echo: ['test.echo'] };
  fleet = await Fleet.create({ files: FILES, master: { ...api.settings(users), secret_pillar: ['token'] } });
  played = new PlayedMinions(fleet);
  await fleet.startMaster();
  await Promise.all([api.start(fleet), fleet.startMinions({ web1: {}, db1: {} })]);
  admin = await api.logIn('admin');
  wired = await start('*', 'state.apply', 'wired');
});
afterEach(() => played.hangUp());
afterAll(() => api.stop().then(() => fleet.remove()));

const start = async (...args) => jidIn(await fleet.salt('--show-jid', ...args));
const ask = async (view, ...arg) =>
  (await api.send(admin, '/', { client: 'runner', fun: `console.${view}`, arg })).body.return[0];

describe("a run's outline", () => {
  test('is of the tree as it was then', async () => {
    fleet.write({ 'salt/wired.sls': '\n\ncaller: test.nop', 'salt/base.sls': '' });
    const { states, requisites } = await ask('run', wired, 'web1');
    const named = (reference) =>
      reference < 0 ? requisites.groups[~reference].map(named).join('+') : states[reference].id;
    expect(states.map(({ id, source, caller }) => [id, source, states[caller]?.id])).toEqual([
      ['one', 'base.sls:1', undefined],
      ['two', 'base.sls:2', undefined],
      ['hidden-file', 'of-<redacted>.sls:1', undefined],
      ['caller', 'wired.sls:2', undefined],
      ['inner', 'wired.sls:8', 'caller'],
      ['drain', 'wired.sls:12', undefined],
      ['upgrade', 'wired.sls:15', undefined],
      ['service', 'wired.sls:16', undefined],
      ['<redacted>', 'wired.sls:19', undefined],
      ['listener_service', 'wired.sls:16', undefined],
    ]);
    expect(
      requisites.links.map(({ kind, needed, needing }) => `${named(needed)} ${kind} ${named(needing)}`).sort(),
    ).toEqual([
      'caller onchanges <redacted>',
      'drain prereq upgrade',
      'one require inner',
      'one+two require caller',
      'upgrade listen listener_service',
    ]);
    expect(states.flatMap(({ id, transforms }) => transforms.map((each) => [id, each]))).toEqual([
      ['<redacted>', { name: 'private', isMaker: false, args: ['mode'] }],
    ]);
  });

  test('holds no secret, and is no part of the return', async () => {
    const stored = ['', '-wal']
      .map((end) => fleet.read(`master/var/cache/salt/master/brine/store.sqlite${end}`))
      .join();
    expect(['of-<redacted>.sls', SECRET].map((text) => stored.includes(text))).toEqual([true, false]);
    expect(JSON.stringify(await fleet.json('salt-run', 'jobs.list_job', wired))).not.toMatch(/base\.sls|outline/);
  });

  test.each([
    ['none', undefined],
    ['a malformed one', Buffer.from([0xc1, 0xff])],
    ['one of a later format', encode({ format: 2 })],
  ])('is done without when a minion sends %s', async (_, outline) => {
    const state = (start_time, run) => dict({ result: true, start_time, duration: 5, __run_num__: run });
    const value = dict({
      'test_|-a_|-a_|-nop': state('23:59:59.900000', 0),
      'test_|-b_|-b_|-nop': state('00:00:00.100000', 1),
    });
    const ending = { outcome: 'returned', result: { value, retcode: 0, outputter: 'highstate', outline } };
    const id = `old${outline?.length ?? 0}`;
    await played.join(
      id,
      hear(fromMaster.job, async ({ jid }, channel) => {
        await channel.request(fromMinion.take, { jid, pid: 1 });
        await channel.request(fromMinion.end, { jid, ending });
      }),
    );
    const run = await ask('run', await start(id, 'state.apply', 'any'), id);
    expect(run.requisites).toBeUndefined();
    expect(run.states.map(({ id, start, source }) => [id, start, source])).toEqual([
      ['a', 0, undefined],
      ['b', 200, undefined],
    ]);
  });
});

test('the last highstate is the latest real run of the top file, also through a plan', async () => {
  const last = async () =>
    Object.fromEntries((await ask('highstates')).map((each) => [each.minion, [each.jid, each.outcome]]));
  const failed = await start('db1', 'state.highstate');
  const dryRun = await start('web1', 'state.apply', 'test=True');
  expect(await last()).toEqual({ db1: [failed, 'failed'] });
  expect(await ask('job', dryRun)).toMatchObject({ applicable: ['web1'], appliedBy: [] });

  const applied = await start('web1', 'state.apply', `plan=${dryRun}`);
  await start('-L', 'web1,db1', 'state.apply', 'app');
  expect(await last()).toEqual({ db1: [failed, 'failed'], web1: [applied, 'changed'] });
  expect(await ask('job', dryRun)).toMatchObject({ applicable: [], appliedBy: [applied] });
});

test('a user is shown only their minions, even after another has looked', async () => {
  expect((await ask('job', wired)).tally).toEqual([{ outcome: 'changed', count: 2 }]);
  const token = await api.logIn('dba');
  const seen = async (view, kwarg) =>
    (await api.send(token, '/', { client: 'runner', fun: `console.${view}`, kwarg })).body.return[0];
  const answers = [
    await seen('fleet'),
    await seen('matches', { tgt: '*' }),
    await seen('highstates'),
    await seen('job', { jid: wired }),
  ].map((answer) => JSON.stringify(answer));
  for (const answer of answers) expect([answer.includes('db1'), answer.includes('web1')]).toEqual([true, false]);
  expect((await seen('jobs', { search: 'wired' })).jobs).toMatchObject([{ tally: [{ outcome: 'changed', count: 1 }] }]);
  expect((await seen('jobs', { minion: 'web1' })).jobs).toEqual([]);
  expect([await seen('minion', { minion: 'web1' }), await seen('run', { jid: wired, minion: 'web1' })]).toEqual([
    null,
    null,
  ]);
  const probe = await api.send(token, '/', { client: 'runner', fun: 'console.matches', tgt: 'I@token:hunter*' });
  expect(probe.body).toEqual({ status: 403, return: expect.stringContaining('dba may not') });
});

test('the history goes on where a page ended', async () => {
  const token = await api.logIn('echo');
  const call = { client: 'local_async', tgt: 'web1', fun: 'test.echo', arg: ['paged'] };
  const jids = [];
  while (jids.length < 33) jids.unshift((await api.send(token, '/', call)).body.return[0].jid);
  const first = await ask('jobs', 'search=test.echo PAGED');
  const second = await ask('jobs', 'search=test.echo PAGED', `before=${first.older}`);
  expect([first.jobs.length, second.older]).toEqual([30, undefined]);
  expect([...first.jobs, ...second.jobs].map(({ jid }) => jid)).toEqual(jids);
});

test('looking leaves no job and fires no event', async () => {
  const listener = fleet.start('salt-run', 'master', ['state.event', 'salt/run/*']);
  const mark = async (fun) =>
    waitFor(fun, async () => (await fleet.run('salt-run', fun)) && listener.stdout.includes(fun));
  try {
    await mark('jobs.active');
    await Promise.all([ask('fleet'), fleet.json('salt-run', 'console.fleet')]);
    await mark('fileserver.envs');
    expect(listener.stdout).not.toContain('console.');
    expect((await ask('jobs', 'search=console.')).jobs).toEqual([]);
  } finally {
    await listener.stop();
  }
});
