import { dict } from '@brine/core';
import { answer, fromMaster, fromMinion, hear, KeyPair } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { callOf } from '../support/operator';
import { announce, PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import { jidIn, jobOnce } from './job-records';

const files = {
  'salt/asks.sls': "{{ salt['cmd.run']('true') }}: test.nop",
  'salt/plain.sls': 'plain: test.nop',
  'pillar/top.sls': "base: {'*': [echo]}",
  'pillar/echo.sls': "echo: {{ grains.get('claim') | json }}",
};

let fleet, played;
beforeAll(async () => {
  fleet = await Fleet.create({ files, master: { log_level_logfile: 'info' } });
  played = new PlayedMinions(fleet);
  await fleet.startMaster();
  await fleet.startMinions({ db1: {} });
});
afterEach(() => played.hangUp());
afterAll(() => fleet.remove());

/** Takes every job, and ends it as `endingFor` says. */
const ending = (endingFor) =>
  hear(fromMaster.job, async ({ jid, calls }, channel) => {
    await channel.request(fromMinion.take, { jid, pid: 1 });
    await channel.request(fromMinion.end, { jid, ending: endingFor(calls[0]) });
  });

describe("a minion's text", () => {
  const FORGED = ['db1:', '[ERROR   ] forged', '{"level":50,"msg":"forged"}'];
  const TEXT = `a marked\x1b[2J\x9b2J\x1b]0;title\x07\b\r\u202e\n${FORGED.join('\n')}\n`;

  function expectHarmless(printed) {
    expect(printed).toContain('marked');
    expect(printed).toMatch(/^[\t\n -~]*$/);
    expect(printed.split('\n').filter((line) => FORGED.includes(line))).toEqual([]);
  }

  const printedBy = async (...command) => {
    const { stdout, stderr } = await fleet.run(...command);
    return stdout + stderr;
  };

  test('in a return, a reason, an event or a job of its own cannot act on the terminal or forge a line', async () => {
    const listener = fleet.start('salt-run', 'master', ['state.event']);
    const fields = dict({ result: false, name: TEXT, comment: TEXT, changes: dict({ [TEXT]: TEXT }) });
    const result = { value: dict({ [Array(4).fill(TEXT).join('_|-')]: fields }), retcode: 1, outputter: 'highstate' };
    const channel = await played.join(
      'loud',
      ending(() => ({ outcome: 'interrupted', reason: TEXT, result })),
    );
    const salt = await fleet.salt('--show-jid', 'loud', 'state.apply');
    await channel.request(fromMinion.register, { calls: [callOf(TEXT, [TEXT])], user: TEXT });
    await waitFor('the event', async () => {
      await channel.request(fromMinion.stateEvent, { jid: jidIn(salt), name: TEXT, data: fields });
      return listener.stdout.includes('salt/state_result');
    });
    expectHarmless(salt.stdout + salt.stderr);
    expectHarmless((await listener.stop()).stdout);
    expectHarmless(await printedBy('salt-run', 'jobs.list_job', jidIn(salt)));
    expectHarmless(await printedBy('salt-run', 'jobs.lookup_jid', jidIn(salt), 'missing=True'));
    expectHarmless(await printedBy('salt-run', 'jobs.active'));
  });

  test('cannot choose an outputter that hides its return or prints it bare', async () => {
    await played.join(
      'choosy',
      ending(({ args }) => ({ outcome: 'returned', result: { value: TEXT, retcode: 0, outputter: args[0] } })),
    );
    for (const outputter of ['quiet', 'raw', 'newline_values_only'])
      expectHarmless(await printedBy('salt', 'choosy', 'test.echo', outputter));
  });

  test("cannot forge a line in the master's log", async () => {
    (await played.join('parting')).close(TEXT);
    await played
      .dial('naming')
      .then(({ channel }) => channel.request({ ...fromMinion.site, name: TEXT }, null))
      .catch(() => undefined);
    await fleet.waitForLog('master', 'closed a connection of naming');
    await fleet.waitForLog('master', 'parting has disconnected');
    expectHarmless(fleet.daemon('master').stderr);
    expectHarmless(fleet.read('master/var/log/salt/master'));
  });

  test.each(['a\x1b[2J', 'a\ndb1', 'a\x9b', 'a\u202e', '../a', '..', ''])('cannot be the id %j', async (id) => {
    await expect(played.dial(id)).rejects.toThrow("the field 'id' is missing or malformed");
  });

  test('in its id or its grains reaches no shell and is never rendered', async () => {
    const claim = `{{ salt['cmd.run']('touch ${fleet.path('ran')}') }} $(touch ${fleet.path('ran')})`;
    const id = '{{ 6 * 7 }}`false`;$(false)';
    const { channel } = await played.dial(id);
    expect(await announce(channel, { claim })).toEqual(dict({ echo: claim }));
    expect([await printedBy('salt-key', '-L'), fleet.read('ran')]).toEqual([expect.stringContaining(id), undefined]);
  });
});

describe('a minion cannot', () => {
  test('change a return by sending another, or be granted a job again', async () => {
    const returned = (value) => ({ outcome: 'returned', result: { value, retcode: 0 } });
    const channel = await played.join(
      'fickle',
      ending(() => returned('first')),
    );
    const jid = jidIn(await fleet.salt('--show-jid', 'fickle', 'test.ping'));
    await channel.request(fromMinion.end, { jid, ending: returned('second') });
    expect(await channel.request(fromMinion.take, { jid, pid: 1 })).toBe(false);
    expect(await fleet.json('salt-run', 'jobs.lookup_jid', jid)).toEqual({ fickle: 'first' });
  });

  test('pass off a job that it has taken as one that did not run', async () => {
    const channel = await played.join(
      'denying',
      ending(() => ({ outcome: 'not connected' })),
    );
    const jid = jidIn(await fleet.salt('--async', '-t', '1', 'denying', 'test.ping'));
    expect((await channel.closed).reason).toContain('a message was refused');
    await jobOnce(fleet, jid, 'denying', 'lost');
  });

  test('hold more than 64 connections', async () => {
    const keys = new KeyPair();
    for (let count = 0; count < 64; count++) await played.dial('many', keys);
    await expect(played.dial('many', keys)).rejects.toThrow('this key already has 64 connections');
  });

  test('starve the others with compiles that it never lets end, or with files that it asks for', async () => {
    let hostCalls = 0;
    const channel = await played.join(
      'greedy',
      answer(fromMaster.hostCall, () => new Promise(() => hostCalls++)),
    );
    const request = { source: { kind: 'sls', names: ['asks'] }, goal: 'catalog', test: false };
    const body = { jid: '0'.repeat(20), ticket: 1, functions: 'cmd.run', wantsLog: false, request };
    const compiles = Array.from({ length: 65 }, () => channel.request(fromMinion.compile, body).catch(String));
    expect(await compiles.at(-1)).toContain('this minion already has 64 compiles under way');
    await waitFor('all to wait for the minion', () => hostCalls === 64);
    const chunk = { saltenv: 'base', path: 'plain.sls', offset: 0 };
    for (let count = 0; count < 2000; count++) channel.request(fromMinion.fileChunk, chunk).catch(String);
    expect((await fleet.salt('db1', 'state.apply', 'plain')).code).toBe(0);
  });
});
