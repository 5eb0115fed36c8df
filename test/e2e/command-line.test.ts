import { Fleet } from '../support/fleet';
import { waitFor } from '../support/wait';
import { expectRefusal } from './expectations';
import { Hold } from './hold';

const files = {
  'salt/fine.sls': 'fine: test.succeed_with_changes',
  'salt/failing.sls': 'failing: test.fail_without_changes',
  'salt/faulty.sls': 'first: test.nop\n\n{{ nothing.here }}: test.nop\n',
  'salt/dangling.sls': 'dangling: {test.nop: [require: [file: nowhere]]}',
  'salt/pillared.sls': '{{ pillar.word }}: test.nop',
  'pillar/top.sls': "base: {'*': [words]}",
  'pillar/words.sls': 'word: brine',
};

let fleet;
beforeAll(async () => {
  fleet = await Fleet.create({ files });
  await fleet.startMaster();
  await fleet.startMinions({ web1: { grains: { roles: ['app', 'cache'] } }, db1: {} });
  // An accepted minion with no daemon, which also has the tree on its own disk.
  fleet.configureMinion('away', fleet.roots);
  await fleet.saltCall('away', 'test.ping');
});
afterAll(() => fleet.remove());

describe('outputters', () => {
  test.each([
    ['nested', 'web1:\n    ----------\n    roles:\n        - app\n        - cache\n'],
    ['json', `${JSON.stringify({ web1: { roles: ['app', 'cache'] } }, null, 4)}\n`],
    ['yaml', 'web1:\n  roles:\n  - app\n  - cache\n'],
    ['txt', "web1: {'roles': ['app', 'cache']}\n"],
    ['quiet', ''],
  ])('%s', async (name, stdout) => {
    expect(await fleet.salt(`--out=${name}`, 'web1', 'grains.item', 'roles')).toEqual({ code: 0, stdout, stderr: '' });
  });

  test('newline_values_only', async () => {
    expect((await fleet.salt('--out=newline_values_only', 'web1', 'grains.get', 'roles')).stdout).toBe('app\ncache\n');
  });

  test('highstate is the default for a state run, and nested for the rest', async () => {
    const { stdout } = await fleet.salt('web1', 'state.sls', 'fine');
    expect(stdout).toMatch(/^web1:\n-{10}\n {10}ID: fine\n {4}Function: test.succeed_with_changes\n/);
    expect((await fleet.salt('web1', 'test.ping')).stdout).toBe('web1:\n    True\n');
  });
});

describe('running', () => {
  test('each return prints as it arrives, and a minion that is at work is waited for past -t', async () => {
    const hold = new Hold(fleet, 'slow');
    fleet.write({
      'salt/uneven.sls': `{% if grains.id == 'db1' %}'${hold.command}': cmd.run{% else %}a: test.nop{% endif %}`,
    });
    const salt = fleet.start('salt', 'master', ['-t', '2', '-L', 'web1,db1', 'state.sls', 'uneven']);
    await waitFor('the return of web1', () => salt.stdout.includes('Summary for web1'));
    await fleet.salt('web1', 'cmd.run', 'sleep 2');
    expect(salt.stdout).not.toContain('db1');
    hold.release();
    expect(await salt.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Summary for db1') });
  });

  test('json is a document for each minion, or one with --static', async () => {
    const args = ['--out=json', '--out-indent=-1', '-L', 'web1,db1', 'test.ping'];
    expect((await fleet.salt(...args)).stdout.split('\n').sort()).toEqual(['', '{"db1": true}', '{"web1": true}']);
    expect((await fleet.salt('--static', ...args)).stdout).toBe('{"db1": true, "web1": true}\n');
  });

  test('--async prints the job id and leaves the job running', async () => {
    const hold = new Hold(fleet, 'async');
    const { code, stdout } = await fleet.salt('--async', 'web1', 'cmd.run', hold.command);
    const [, jid] = /^Executed command with job ID: (\d{20})\n$/.exec(stdout);
    expect([code, await fleet.json('salt-run', 'jobs.lookup_jid', jid)]).toEqual([0, {}]);
    hold.release();
    const lookUp = async () => (await fleet.json('salt-run', 'jobs.lookup_jid', jid)).web1;
    expect(await waitFor('the return', lookUp)).toBe('released');
  });

  test('several functions give a mapping by function', async () => {
    const returned = await fleet.json('salt', 'web1', 'test.ping,test.echo', ',hi');
    expect(returned).toEqual({ web1: { 'test.ping': true, 'test.echo': 'hi' } });
  });

  test('arguments are read as Salt reads them', async () => {
    const { web1 } = await fleet.json('salt', 'web1', 'test.arg', '1', 'None', '[a, b]', '"7"', 'a b=c', 'k={x: 1.5}');
    expect(web1).toMatchObject({ args: [1, null, ['a', 'b'], '7', 'a b=c'], kwargs: { k: { x: 1.5 } } });
  });
});

describe('exit codes', () => {
  test.each([
    [0, 'web1 test.false'],
    [0, 'web1 state.sls fine test=True'],
    [1, 'web1 state.sls failing'],
    [1, '--static web1 state.sls failing'],
    [1, 'web1 cmd.run /no/such/program'],
    [1, 'web1 test.ping,no.such'],
    [1, 'web1 test.echo'],
    [1, '* test.ping'],
    [1, '--static * test.ping'],
    [1, '--hide-timeout * test.ping'],
    [1, '-L web1,nobody test.ping'],
    [2, '-N nogroup test.ping'],
    [2, '--preview-target nobody'],
    [42, 'web1'],
    [64, '--no-such-flag web1 test.ping'],
  ])('%i for salt %s', async (code, line) => {
    expect(await fleet.salt(...line.split(' '))).toMatchObject({ code });
  });

  test.each([
    [1, ['state.sls', 'failing']],
    [2, ['--retcode-passthrough', 'state.sls', 'failing']],
    [3, ['--retcode-passthrough', 'cmd.run', 'exit 3']],
    [255, ['no.such']],
  ])('%i for salt-call %j', async (code, args) => {
    expect(await fleet.saltCall('away', ...args)).toMatchObject({ code });
  });
});

describe('bad input gets one clear message', () => {
  test.each([
    ['a target that does not parse', ['web1 and or db1', 'test.ping'], 2, '    web1 and or db1\n             ^'],
    ['no match', ['nobody', 'test.ping'], 2, 'No minions matched the target.'],
    ['a minion that is down', ['away', 'test.ping'], 1, 'Minion did not return. [Not connected]'],
    ['an unknown function', ['web1', 'test.pign'], 1, "'test.pign' is not available"],
    ['a missing SLS', ['web1', 'state.apply', 'absent'], 1, "No matching sls found for 'absent'"],
    ['a fault in a template', ['web1', 'state.apply', 'faulty'], 1, 'faulty.sls:3'],
    ['a requisite on nothing', ['web1', 'state.apply', 'dangling'], 1, 'nowhere'],
  ])('%s', async (_, args, code, message) => {
    expectRefusal(await fleet.salt(...args), code, message);
  });

  test('an unknown runner', async () => {
    expectRefusal(await fleet.run('salt-run', 'jobs.lst_jobs'), 1, "'jobs.lst_jobs' is not available");
  });
});

describe('salt-call', () => {
  const calls = () => fleet.json('salt-run', 'jobs.list_jobs', 'search_target=away', 'search_function=state.apply');
  const apply = async (...flags) => {
    const { code, stdout } = await fleet.saltCall('away', ...flags, '--out=json', 'state.apply', 'pillared');
    return [code, Object.values(JSON.parse(stdout).local).map(({ name, result }) => [name, result])];
  };

  test('with --local it compiles its own tree, and through a master it needs no daemon and leaves a job', async () => {
    expect(await apply('--local')).toEqual([0, [['brine', true]]]);
    expect(await calls()).toEqual({});

    expect(await apply()).toEqual([0, [['brine', true]]]);
    const [jid] = Object.keys(await calls());
    expect((await fleet.json('salt-run', 'jobs.list_job', jid)).Outcomes).toEqual({ away: 'returned' });
    expect(await fleet.json('salt-run', 'manage.down')).toEqual(['away']);
  });

  test('it shares the state lock with the daemon, and leaves the daemon connected', async () => {
    const hold = new Hold(fleet, 'locked');
    const running = fleet.salt('db1', 'state.single', 'cmd.run', hold.command);
    await hold.reached();
    expectRefusal(await fleet.saltCall('db1', 'state.apply', 'fine'), 1, 'Pass queue=True');
    hold.release();
    expect((await running).code).toBe(0);
  });
});
