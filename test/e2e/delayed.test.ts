import { compileResultSchema, decodeAs, dict, silentLogger } from '@brine/core';
import { dialMaster, fromMinion, KeyFiles, KeyPair } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create();
  await fleet.startMaster();
  await fleet.startMinions({ web1: { recon_default: 100, recon_max: 200, delayed_repeat_limit: 9 } });
});
afterAll(() => fleet.remove());

const caller = (id, calls, fun = 'test.nop', more = '') =>
  `${id}: {${fun}: [delayed_render: [${calls.map((name) => `block: ${name}`)}], ${more}]}\n`;
const block = (tag, body) => `#!delayed_block ${tag}\n${body}\n#!end_delayed_block\n`;
const outline = (run) => Object.values(run).map(({ __id__, result }) => `${__id__} ${result}`);

async function startJob(text) {
  fleet.write({ 'salt/subject.sls': text });
  return /\d{20}/.exec((await fleet.salt('--async', 'web1', 'state.apply', 'subject')).stdout)[0];
}

/** Waits for the job to end on web1. */
async function endOf(jid) {
  await waitFor('the job to end', async () => !(jid in (await fleet.json('salt-run', 'jobs.active'))));
  const { Outcomes, Result } = await fleet.json('salt-run', 'jobs.list_job', jid);
  return { outcome: Outcomes.web1, states: outline(Result.web1.return) };
}

async function crashMaster() {
  await fleet.daemon('master').stop('SIGKILL');
}

describe('a master that restarts', () => {
  test('between the compile and the callback keeps the scope, and makes no host call twice', async () => {
    const hold = new Hold(fleet, 'caller');
    const jid = await startJob(
      `{% set site = salt['cmd.shell']('echo north | tee -a ${fleet.path('asked')}') %}\n` +
        caller('first', ['b'], 'cmd.run', `name: '${hold.command}'`) +
        block('b scoped', '{{ site }}-{{ prev_ret.changes.stdout }}: test.nop'),
    );
    await hold.reached();
    await crashMaster();
    fleet.write({ 'salt/subject.sls': 'edited: test.nop' });
    hold.release();
    await fleet.startMaster();
    expect(await endOf(jid)).toEqual({ outcome: 'returned', states: ['first true', 'north-released true'] });
    expect(fleet.read('asked')).toBe('north\n');
  });

  test("during a render's host call does not repeat that call, or forget the count", async () => {
    const hold = new Hold(fleet, 'rendering');
    const jid = await startJob(
      caller('first', ['once', 'slow', 'once']) +
        block('once', 'early: test.nop') +
        block('slow', `{{ salt['cmd.shell']('${hold.command}') }}: test.nop`),
    );
    await hold.reached();
    await crashMaster();
    await fleet.startMaster();
    hold.release();
    expect((await endOf(jid)).states).toEqual(['first true', 'early true', 'released true', 'once false']);
    expect(hold.runs).toBe(1);
  });
});

describe('saltutil.kill_job', () => {
  test('stops a run that waits for a render', async () => {
    const hold = new Hold(fleet, 'stuck');
    const jid = await startJob(
      `${caller('first', ['b'])}last: test.nop\n${block('b', `{{ salt['cmd.shell']('${hold.command}') }}`)}`,
    );
    await hold.reached();
    await fleet.salt('web1', 'saltutil.kill_job', jid);
    expect(await endOf(jid)).toEqual({ outcome: 'killed', states: ['first true', 'b false'] });
  });

  test('stops a run that waits for its master', async () => {
    const hold = new Hold(fleet, 'orphan');
    const jid = await startJob(
      caller('first', ['b'], 'cmd.run', `name: '${hold.command}'`) + block('b', 'late: test.nop'),
    );
    await hold.reached();
    await crashMaster();
    const logged = fleet.daemon('web1').stderr.length;
    hold.release();
    await waitFor('the caller to end', () => fleet.daemon('web1').stderr.includes("'first' ended", logged));
    await fleet.saltCall('web1', '--local', 'saltutil.kill_job', jid);
    await waitFor('the render to fail', () => fleet.daemon('web1').stderr.includes("'b' failed", logged));
    await fleet.startMaster();
    expect(await endOf(jid)).toEqual({ outcome: 'killed', states: ['first true', 'b false'] });
  });

  const endless = caller('first', ['b']) + block('b delayed_repeat_limit=None', caller('again', ['b']));
  const hasLooped = (program) => waitFor('the loop to run', () => program.stderr.split("'again' ended").length > 20);

  test('stops a loop with no limit', async () => {
    const jid = await startJob(endless);
    await hasLooped(fleet.daemon('web1'));
    await fleet.salt('web1', 'saltutil.kill_job', jid);
    const { outcome, states } = await endOf(jid);
    expect([outcome, ...states.slice(0, 20)]).toEqual(['killed', 'first true', ...Array(19).fill('again true')]);
  });

  test('stops such a loop in a masterless run', async () => {
    fleet.write({ 'salt/subject.sls': endless });
    fleet.configureMinion('alone', { file_client: 'local', ...fleet.roots });
    const run = fleet.start('salt-call', 'alone', ['-l', 'info', '--out=json', 'state.apply', 'subject']);
    await hasLooped(run);
    const [{ jid }] = JSON.parse((await fleet.saltCall('alone', '--out=json', 'saltutil.running')).stdout).local;
    await fleet.saltCall('alone', 'saltutil.kill_job', jid);
    const { code, stdout } = await run.finished;
    expect(code).not.toBe(0);
    expect(outline(JSON.parse(stdout).local).slice(0, 2)).toEqual(['first true', 'again true']);
  });
});

describe('a run', () => {
  const failing = `${caller('first', ['bad', 'good'])}after: {test.nop: [require: [first]]}\nlast: test.nop
${block('bad', '{{ nope }}')}${block('good', 'inner: test.nop')}`;

  async function apply(text, ...args) {
    fleet.write({ 'salt/subject.sls': text });
    return outline((await fleet.json('salt', 'web1', 'state.apply', 'subject', ...args)).web1);
  }

  test("goes on after a failed render, which fails the caller's dependents", async () => {
    expect(await apply(failing)).toEqual(['first true', 'bad false', 'inner true', 'after false', 'last true']);
  });

  test('ends there under failhard', async () => {
    expect(await apply(failing, 'failhard=True')).toEqual(['first true', 'bad false']);
  });

  test('skips an included file that has run, and sees its results', async () => {
    fleet.write({ 'salt/base.sls': 'basic: test.succeed_with_changes' });
    const body = 'include: [base]\nreaction: {test.fail_without_changes: [onchanges: [sls: base]]}';
    expect(await apply(`include: [base]\n${caller('first', ['b'])}${block('b', body)}`)).toEqual([
      'basic true',
      'first true',
      'reaction false',
    ]);
  });

  test('shows delayed states under their caller, with keys of their own', async () => {
    fleet.write({
      'salt/subject.sls': `${caller('a', ['b'])}z: test.nop\n${block('b', caller('a', ['c']))}${block('c', 'z: test.nop')}`,
    });
    const { stdout } = await fleet.salt('web1', 'state.apply', 'subject');
    const ids = [...stdout.matchAll(/^ {10}( *)ID: (.*)/gm)].map(([, margin, id]) => margin + id);
    expect(ids).toEqual(['a', '    a (2)', '        z (2)', 'z']);
  });
});

describe('a callback', () => {
  const REFUSAL = 'no job that is running on this minion has named that delayed render';
  const channels = [];
  afterEach(() => channels.splice(0).forEach((channel) => channel.lose('the test has ended')));

  /** Plays a `salt-call` that has compiled the state `wanted`, whose call is number 0. That of `other` is number 1. */
  async function playMinion(id) {
    const blocks = block('b repeat_limit=2', 'x{{ prev_ret.n }}: test.nop') + block('c', 'y: test.nop');
    fleet.write({ 'salt/played.sls': caller('wanted', ['b']) + caller('other', ['c']) + blocks });
    const { channel } = await dialMaster({
      id,
      role: 'caller',
      keys: new KeyPair(),
      address: { host: '127.0.0.1', port: fleet.returnPort },
      masterKey: new KeyFiles(fleet.path('master/etc/salt/pki/master')).existing('master').publicKey,
      log: silentLogger,
      signal: new AbortController().signal,
    });
    channels.push(channel);
    await channel.request(fromMinion.announce, { grains: dict(), opts: dict() });
    const calls = [{ fun: 'state.sls_id', args: [], kwargs: new Map() }];
    const register = () => channel.request(fromMinion.register, { calls, user: 'root' });
    const jid = await register();
    const common = { jid, ticket: 1, functions: '', wantsLog: false };
    const request = { source: { kind: 'sls', names: ['played'] }, onlyId: 'wanted', goal: 'catalog', test: false };
    const { scope } = await channel.request(fromMinion.compile, { ...common, request });

    async function callBack({ n = 1, jid = common.jid, ...fields } = {}) {
      const data = { prevRet: dict({ n }), grains: dict(), pillar: dict() };
      const request = { scope, caller: 'wanted', entry: 0, call: 0, ...data, ...fields };
      const { result } = await channel.request(fromMinion.compileDelayed, { ...common, jid, request });
      const { catalog, errors } = decodeAs(compileResultSchema, result);
      return errors?.[0] ?? catalog.states[0].name;
    }
    return { channel, jid, scope, register, callBack };
  }

  test('is refused for a block that the job did not name', async () => {
    const { callBack, register } = await playMinion('curious');
    for (const call of [1, 2, -1]) await expect(callBack({ call })).rejects.toThrow(REFUSAL);
    await expect(callBack({ jid: await register() })).rejects.toThrow(REFUSAL);
    expect(await callBack()).toBe('x1');
  });

  test("is refused for another minion's job, also one that has been answered", async () => {
    const [{ jid, scope, callBack }, intruder] = [await playMinion('owner'), await playMinion('intruder')];
    expect(await callBack()).toBe('x1');
    for (const borrowed of [{ jid, scope }, { scope }])
      await expect(intruder.callBack(borrowed)).rejects.toThrow(REFUSAL);
  });

  test('is refused once the job has ended', async () => {
    const { channel, jid, callBack } = await playMinion('late');
    expect(await callBack()).toBe('x1');
    await channel.request(fromMinion.end, {
      jid,
      ending: { outcome: 'returned', result: { value: null, retcode: 0 } },
    });
    for (const entry of [0, 1]) await expect(callBack({ entry })).rejects.toThrow(REFUSAL);
  });

  test('that is repeated gets the same answer, and counts once', async () => {
    const { callBack } = await playMinion('repeater');
    const [first, overlapping] = await Promise.all([callBack({ n: 1 }), callBack({ n: 2 })]);
    expect(first).toMatch(/^x[12]$/);
    expect([overlapping, await callBack({ n: 3 })]).toEqual([first, first]);
    expect(await callBack({ n: 4, caller: 'second' })).toBe('x4');
    expect(await callBack({ n: 5, caller: 'third' })).toContain('may be rendered 2 times');
  });
});
