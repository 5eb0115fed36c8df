import path from 'node:path';
import { Fleet } from '../support/fleet';
import { builtCommands, runProgram } from '../support/programs';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { Hold } from './hold';
import { jidIn, jobOnce } from './job-records';

const QUICK = { recon_default: 100, recon_max: 200 };

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({
    master: { id: 'boss', secret_pillar: ['token'], reactor: [{ 'app/go': ['salt://react.sls'] }] },
  });
  fleet.write({
    'pillar/top.sls': 'base: {boss: [boss]}',
    'pillar/boss.sls':
      "{token: correct-horse, sizes: {{ salt.saltutil.runner('mine.get', tgt='*', fun='size') | json }} }",
    'salt/note.sls': `note: {file.managed: [name: "${fleet.folder}/{{ pillar.file }}.{{ grains.id }}", contents: hi]}`,
    'salt/react.sls': 'go: {runner.state.orchestrate: [args: [mods: reacted, pillar: {file: {{ data.data.file }} }]]}',
    'salt/reacted.sls': 'note: {salt.state: [tgt: web2, sls: note, pillar: {file: {{ pillar.file }} }]}',
    'salt/quiet.sls': 'quiet: test.nop',
    'salt/picky.sls': `picky: test.{{ 'fail' if grains.id == 'web1' else 'succeed' }}_without_changes`,
  });
  await fleet.startMaster();
  await fleet.startMinions({
    web1: { ...QUICK, mine_functions: { size: { mine_function: 'test.echo', text: 'large' } } },
    web2: QUICK,
    away: QUICK,
  });
  await fleet.daemon('away').stop();
});
afterAll(() => fleet.remove());

let written = 0;
function write(text) {
  fleet.write({ [`salt/orch${++written}.sls`]: text });
  return `orch${written}`;
}

const byId = (run) => Object.fromEntries(Object.values(run).map((state) => [state.__id__, state]));
const pick = (steps, field) => Object.fromEntries(Object.entries(steps).map(([id, step]) => [id, step[field]]));

async function orchestrate(text, ...args) {
  const env = { RELEASE: 'v2' };
  const { code, stdout } = await fleet.start('salt-run', 'master', ['--out=json', 'state.orch', write(text), ...args], {
    env,
  }).finished;
  const { data, retcode } = JSON.parse(stdout);
  expect(retcode).toBe(code);
  return { code, steps: byId(data.boss) };
}

test('steps run by their requisites, beside ordinary states, and each job names the orchestration', async () => {
  const { code, steps } = await orchestrate(`
deploy:
  salt.state: [tgt: 'web*', sls: [note], pillar: {file: "{{ salt.environ.get('RELEASE') }}"}, batch: 1]
same:
  salt.state: [tgt: [web1], sls: quiet]
spared:
  salt.function: [name: test.ping, tgt: '*', onchanges: [salt: same]]
greet:
  salt.function: [name: test.echo, tgt: '*', arg: [hello], onchanges: [salt: deploy]]
here:
  cmd.run: [name: 'echo $RELEASE {{ salt.saltutil.runner("manage.up", tgt="web*") | join(" ") }}', delayed_render: [block: later]]
#!delayed_block later
later:
  salt.function: [name: test.echo, tgt: web2, kwarg: {text: {{ prev_ret.changes.stdout }} }]
#!end_delayed_block
down:
  salt.runner: [name: manage.down, tgt: 'a*']
keys:
  salt.wheel: [name: key.name_match, match: web1]
`);
  expect(code).toBe(0);
  expect([fleet.read('v2.web1'), fleet.read('v2.web2')]).toEqual(['hi\n', 'hi\n']);
  expect(pick(steps, 'changes')).toEqual({
    deploy: { out: 'highstate', ret: { web1: expect.anything(), web2: expect.anything() } },
    same: {},
    spared: {},
    greet: { ret: { web1: 'hello', web2: 'hello' } },
    here: expect.objectContaining({ stdout: 'v2 web1 web2' }),
    later: { ret: { web2: 'v2 web1 web2' } },
    down: { return: ['away'] },
    keys: { return: { minions: ['web1'] } },
  });
  expect(steps.greet.comment).toContain('away: not connected');

  const jobs = await fleet.json('salt-run', 'jobs.list_jobs');
  const [jid] = Object.entries(jobs).find(([, job]) => job.Function === 'runner.state.orch');
  for (const id of ['deploy', 'later', 'down', 'keys'])
    expect(jobs[steps[id].__jid__].StartedBy).toBe(`the orchestration ${jid}`);
  const { stdout } = await fleet.run('salt-run', 'jobs.lookup_jid', jid);
  expect(stdout).toContain('Summary for boss');
});

test("a word such as name=value in a step's arg is a named argument", async () => {
  const { steps } = await orchestrate(`
minion: {salt.function: [name: test.arg, tgt: web1, arg: [a, b=1, LANG=C sort]]}
runner: {salt.runner: [name: manage.up, arg: [tgt=web2]]}
`);
  expect(pick(steps, 'changes')).toEqual({
    minion: { ret: { web1: { args: ['a', 'LANG=C sort'], kwargs: { b: 1 } } } },
    runner: { return: ['web2'] },
  });
});

test('with --async it outlives its salt-run, whose environment it keeps', async () => {
  const hold = new Hold(fleet, 'async');
  const sls = write(`held: {cmd.run: [name: '${hold.command}']}\nafter: {cmd.run: [name: echo $RELEASE]}`);
  const started = await fleet.start('salt-run', 'master', ['--async', 'state.orch', sls], { env: { RELEASE: 'v3' } })
    .finished;
  await hold.reached();
  hold.release();
  const { Result } = await jobOnce(fleet, jidIn(started), 'salt/master', 'returned');
  expect([started.code, byId(Result['salt/master'].return.data.boss).after.changes.stdout]).toEqual([0, 'v3']);
  expectRefusal(await fleet.run('salt-run', '--async', 'state.orchh'), 1, 'is not available');
});

test('what counts as the failure of a step', async () => {
  const { code, steps } = await orchestrate(`
failed: {salt.state: [tgt: 'web*', sls: picky]}
allowed: {salt.state: [tgt: 'web*', sls: picky, allow_fail: 1]}
excused: {salt.state: [tgt: 'web*', sls: picky, fail_minions: 'web1, web9']}
expected: {salt.state: [tgt: '*', sls: quiet]}
unexpected: {salt.state: [tgt: '*', sls: quiet, expect_minions: False]}
unmatched: {salt.state: [tgt: nobody, sls: quiet]}
uncompiled: {salt.state: [tgt: web1, sls: missing]}
negative: {salt.function: [name: test.false, tgt: web1]}
size: {salt.state: [tgt: '*', sls: quiet, batch: 0]}
target: {salt.state: [tgt: 'web* and', tgt_type: compound, sls: quiet]}
runner: {salt.runner: [name: manage.upp]}
late: {salt.wait_for_event: [name: never, id_list: [web1], timeout: 0]}
rescue: {test.succeed_with_changes: [onfail: [salt: failed]]}
stopped: {salt.state: [tgt: 'web*', sls: picky, batch: 1, failhard: True]}
never: test.nop
`);
  expect(Object.keys(steps).filter((id) => steps[id].result)).toEqual(['allowed', 'excused', 'unexpected', 'rescue']);
  expect([code, steps.never]).toEqual([1, undefined]);
  expect(pick(steps, 'comment')).toMatchObject({
    failed: 'Run failed on minions: web1. No changes made to web2.',
    size: expect.stringContaining("'batch' of salt.state must be a whole number above 0"),
    runner: expect.stringContaining('manage.up'),
    late: 'Timeout value reached. No event came for web1.',
    stopped: expect.stringContaining('web2: not started (the batch stopped because web1 failed)'),
  });
  expect(steps.size.__source__).toMatch(/orch\d+\.sls:10$/);
});

test('parallel steps run side by side, so one can wait for what another brings about', async () => {
  const { steps } = await orchestrate(`
wait: {salt.wait_for_event: [name: 'app/*/ready', id_list: [web1, web2], timeout: 40, parallel: True]}
send: {salt.function: [name: event.send, tgt: 'web*', arg: [app/shop/ready], batch: 1]}
`);
  expect(steps.wait).toMatchObject({ result: true, changes: { minions_seen: ['web1', 'web2'] } });
});

test('a step can fire an event, and a template can read the mine', async () => {
  await fleet.salt('web1', 'mine.update');
  const { steps } = await orchestrate(`
wait: {salt.wait_for_event: [name: 'salt/state_result/*/told', id_list: [boss], timeout: 40, parallel: True]}
tell: {cmd.run: [name: "echo {{ salt.mine.get('*', 'size').web1 }} {{ pillar.sizes.web1 }}", fire_event: told]}
`);
  expect([steps.wait.result, steps.tell.changes.stdout]).toEqual([true, 'large large']);
});

test("a secret of the master's pillar reaches the minions, and no output or job", async () => {
  const { steps } = await orchestrate(`
pass: {salt.function: [name: cmd.run, tgt: web1, arg: ['echo {{ pillar.token }} | tee ${fleet.path('token')}']]}
call: {salt.runner: [name: event.send, tag: t, data: {key: {{ pillar.token }} }]}
`);
  expect([fleet.read('token'), steps.pass.changes.ret.web1]).toEqual(['correct-horse\n', '<redacted>']);
  for (const { __jid__ } of Object.values(steps)) {
    const stored = JSON.stringify(await fleet.json('salt-run', 'jobs.list_job', __jid__));
    expect([stored.includes('<redacted>'), stored.includes('correct-horse')]).toEqual([true, false]);
  }
});

test('a reaction can start one', async () => {
  await fleet.salt('web1', 'event.send', 'app/go', 'file=reacted');
  await waitFor('the step', () => fleet.read('reacted.web2'));
  await waitFor('its end', async () => Object.keys(await fleet.json('salt-run', 'jobs.active')).length === 0);
  const jobs = Object.values(
    await fleet.json('salt-run', 'jobs.list_jobs', 'search_function=runner.state.orchestrate'),
  );
  expect(jobs).toMatchObject([{ StartedBy: expect.stringContaining('react.sls') }]);
});

describe('a dry run', () => {
  test('changes nothing, and predicts what the real run does', async () => {
    const inner = write(`inner: {file.touch: [name: ${fleet.path('called')}]}`);
    const text = `
{% do salt.saltutil.runner('state.orch', mods='${inner}') if opts.test %}
change: {salt.state: [tgt: 'web*', sls: note, pillar: {file: dry}, test: False]}
same: {salt.state: [tgt: 'web*', sls: quiet]}
follow: {salt.function: [name: cmd.run, tgt: 'web*', arg: [touch ${fleet.path('called')}], onchanges: [salt: change]]}
spared: {salt.function: [name: test.ping, tgt: 'web*', onchanges: [salt: same]]}
runner: {salt.runner: [name: manage.up]}
wheel: {salt.wheel: [name: key.delete, match: away]}
wait: {salt.wait_for_event: [name: never, id_list: [web1], timeout: 0]}
`;
    const dry = await orchestrate(text, 'test=True');
    expect([dry.code, fleet.read('dry.web1'), fleet.read('called')]).toEqual([0, undefined, undefined]);
    expect(await fleet.json('salt-run', 'manage.down')).toEqual(['away']);
    expect(Object.values(dry.steps).map(({ result, presult, changes }) => [result, presult, changes])).toEqual([
      [null, true, {}],
      [true, true, {}],
      [null, null, {}],
      [true, true, {}],
      ...Array(3).fill([null, null, {}]),
    ]);

    const { steps: real } = await orchestrate(text);
    expect([fleet.read('dry.web1'), fleet.read('called')]).toEqual(['hi\n', '']);
    for (const id of ['change', 'same', 'follow', 'spared', 'runner', 'wheel']) {
      expect([id, Object.keys(real[id].changes), real[id].result]).toEqual([
        id,
        Object.keys(dry.steps[id].pchanges),
        true,
      ]);
    }
    for (const id of ['web1', 'web2']) {
      expect(byId(real.change.changes.ret[id]).note.changes).toEqual(
        byId(dry.steps.change.pchanges.ret[id]).note.pchanges,
      );
    }
    expect(Object.keys(real.follow.changes.ret)).toEqual(Object.keys(dry.steps.follow.pchanges.ret));
  });

  test('fails what would fail, and doubts what an earlier step might mend', async () => {
    const { code, steps } = await orchestrate(
      `
fails: {salt.state: [tgt: 'web*', sls: picky]}
both: {salt.state: [tgt: 'web*', sls: [note, picky], pillar: {file: both}]}
doubted: {salt.state: [tgt: 'web*', sls: picky]}
`,
      'test=True',
    );
    expect(Object.values(steps).map(({ result, presult }) => [result, presult])).toEqual([
      [false, false],
      [null, false],
      [null, null],
    ]);
    expect(steps.fails.comment).toContain('web1: picky would fail');
    expect(code).toBe(1);
  });

  test('is what a prereq asks for', async () => {
    const { steps } = await orchestrate(`
drain: {test.succeed_with_changes: [prereq: [salt: change]]}
spared: {test.succeed_with_changes: [prereq: [salt: same]]}
change: {salt.state: [tgt: web1, sls: note, pillar: {file: prereq}]}
same: {salt.state: [tgt: web1, sls: quiet]}
`);
    expect([steps.drain.__state_ran__, steps.spared.__state_ran__, fleet.read('prereq.web1')]).toEqual([
      undefined,
      false,
      'hi\n',
    ]);
  });
});

test("a terminal shows progress, and then each minion's states under their step", async () => {
  fleet.write({ 'salt/slow.sls': 'slow: {cmd.run: [name: sleep 0.8]}' });
  const sls = write('deploy: {salt.state: [tgt: web1, sls: slow]}');
  const command = `${path.join(builtCommands, 'salt-run')} -c ${fleet.path('master')} --no-color state.orchestrate ${sls}`;
  const { stdout } = await runProgram('script', ['-qec', command, '/dev/null'], { env: { TERM: 'xterm' } });
  expect(stdout).toContain('] deploy: 0/1');
  expect(stdout).toMatch(
    /\n {10}ID: deploy\r\n.*\n {14}web1:\r\n.*\n {24}ID: slow\r\n.*\n {14}Summary for web1.*\nSummary for boss/s,
  );
});

test('a file that does not compile is named, and one that starts itself ends', async () => {
  expectRefusal(await fleet.run('salt-run', 'state.orch', write('a: {{ nope() }}')), 1, 'Data failed to compile');
  fleet.write({ 'salt/again.sls': 'again: {salt.runner: [name: state.orch, mods: again]}' });
  expectRefusal(await fleet.run('salt-run', 'state.orch', 'again'), 1, 'orchestrations nest at most');
});

describe('stopping', () => {
  async function start(text) {
    const command = fleet.start('salt-run', 'master', ['state.orch', write(text)]);
    const jid = await waitFor('the orchestration', async () => {
      const active = Object.entries(await fleet.json('salt-run', 'jobs.active'));
      return active.find(([, job]) => job.Function === 'runner.state.orch')?.[0];
    });
    return { command, jid };
  }

  async function underWay(name) {
    const hold = new Hold(fleet, name);
    const run = await start(`
first: test.nop
held: {salt.function: [name: cmd.run, tgt: 'web*', arg: ['${hold.command}'], batch: 1]}
after: {file.touch: [name: ${fleet.path(`${name}.after`)}]}
`);
    await hold.reached();
    return { ...run, hold };
  }

  test('Ctrl-C lets the running minion finish, and starts no other minion or step', async () => {
    const { command, jid, hold } = await underWay('interrupt');
    command.signal('SIGINT');
    await waitFor('the stop', () => command.stderr.includes('no further minion will start'));
    hold.release();
    const finished = await command.finished;
    expectRefusal(finished, 130, 'The orchestration ended early because the operator interrupted it.');
    expect(finished.stdout).toContain('web2: not started');
    expect([hold.runs, fleet.read('interrupt.after')]).toEqual([1, undefined]);
    await jobOnce(fleet, jid, 'salt/master', 'killed');
  });

  test('a runaway template holds nobody up, and can be cancelled', async () => {
    const { command, jid } = await start(
      '{% for a in range(999999) %}{% for b in range(999999) %}{% endfor %}{% endfor %}',
    );
    expect(await fleet.json('salt', 'web1', 'test.ping')).toEqual({ web1: true });
    expect(command.isRunning).toBe(true);
    await fleet.run('salt-run', 'jobs.cancel', jid);
    expectRefusal(await command.finished, 1, 'The orchestration ended early');
  });

  test('a restart of the master ends it, and keeps the steps that had finished', async () => {
    const { command, jid, hold } = await underWay('restart');
    await fleet.daemon('master').stop();
    expect((await command.finished).code).toBe(1);
    await fleet.startMaster();
    hold.release();
    const { Result } = await jobOnce(fleet, jid, 'salt/master', 'interrupted');
    expect(byId(Result['salt/master'].return.data.boss).first.result).toBe(true);
    await fleet.waitForMinion('web2');
    expect([hold.runs, fleet.read('restart.after')]).toEqual([1, undefined]);
  });
});
