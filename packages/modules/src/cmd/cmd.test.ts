import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { ScratchHost } from '../host.fixture';
import { OUTPUT_LIMIT, runProcess } from '../host/process';
import { readSystemFile } from '../host/query';
import { launchAs } from './identity';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const asRoot = process.getuid() === 0 ? test : test.skip;
const onLinux = process.platform === 'linux' ? test : test.skip;
const output = async (...words) => (await host.call('cmd.run', ...words)).value;
const isRunning = (pid) => /\) [^Z]/.test(readSystemFile(`/proc/${pid}/stat`) ?? '');

async function until(holds) {
  while (!holds()) await setTimeout(5);
}

describe('functions', () => {
  test('cmd.run joins the streams in order, also when they are opened by name', async () => {
    const result = await host.call('cmd.run', 'echo 1; echo 2 > /dev/stderr; echo 3 > /dev/stdout; exit 4');
    expect(result).toEqual({ value: '1\n2\n3', retcode: 4 });
  });

  test('cmd.run_all keeps them apart, and reports a signal as a negative status', async () => {
    const { value } = await host.call('cmd.run_all', 'echo out; echo err > /dev/stderr; kill -TERM $$');
    expect(value).toEqual({ pid: expect.any(Number), retcode: -15, stdout: 'out', stderr: 'err' });
  });

  test.each([
    ['operator', 'A'],
    ['template', 'a | tr a A'],
    ['state', 'a | tr a A'],
  ])('a call from the %s gives %j', async (origin, expected) => {
    const call = { fun: 'cmd.run', args: ['echo a | tr a A'], kwargs: new Map() };
    expect(await host.context(origin).functions.call(call)).toBe(expected);
  });

  test('options shape the command', async () => {
    expect(await output('cat', String.raw`stdin=a\nb`)).toBe('a\nb');
    expect(await output('umask', 'umask=027')).toBe('0027');
    expect(await output('echo {{ grains.id }}', 'template=jinja')).toBe('web1');
    expect(
      await output('/usr/bin/env', 'python_shell=False', 'clean_env=True', 'reset_system_locale=False', 'env={A: 1}'),
    ).toBe('A=1');
    expect(await output(String.raw`printf '\351'`, 'output_encoding=latin-1')).toBe('é');
    expect(await host.call('cmd.retcode', 'echo fine; exit 2', 'success_stdout=fine')).toEqual({
      value: 0,
      retcode: 0,
    });
    expect(await host.call('cmd.retcode', 'exit 2', 'ignore_retcode=True')).toEqual({ value: 2, retcode: 0 });
  });

  test.each([
    [['no-such-program', 'python_shell=False'], "no program 'no-such-program'"],
    [['pwd', 'cwd=relative'], 'not an absolute path'],
    [['pwd', 'shell=/no/such/shell'], 'is not available'],
    [['pwd', 'runas=no-such-account'], 'does not exist'],
    [['pwd', 'use_vt=True'], "does not support Salt's argument 'use_vt'"],
  ])('%j is refused', (words, message) => expect(output(...words)).rejects.toThrow(message));

  test('output past the limit is dropped with a note, and the command still ends', async () => {
    const { value, retcode } = await host.call('cmd.run', `yes | head -c ${OUTPUT_LIMIT + 5}; exit 7`);
    expect([value.slice(OUTPUT_LIMIT), retcode]).toEqual(['\n[5 more bytes of output were not kept]', 7]);
  });

  test('input that nobody reads is no fault', async () => {
    expect(await output('echo done', `stdin=${'x'.repeat(500_000)}`)).toBe('done');
  });

  test('a script in the background removes its own copy', async () => {
    host.write({ 'salt/job.sh': '#!/bin/sh\necho "$1" > ran\n' });
    await host.call('cmd.script', 'salt://job.sh', 'word', 'cwd=@OUT@', 'bg=True');
    await until(() => fs.readdirSync(host.out).join() === 'ran');
    expect(host.read('out/ran')).toBe('word\n');
  });
});

describe('stopping', () => {
  onLinux('an abort kills the children, even those in a session of their own', async () => {
    const call = host.call(
      'cmd.run',
      "sleep 600 & echo $! >> pids; setsid sh -c 'echo $$ >> pids; exec sleep 600' & wait",
      'cwd=@OUT@',
    );
    const pids = () => readSystemFile(`${host.out}/pids`)?.split('\n') ?? [];
    await until(() => pids().length === 2);
    expect(pids().filter(isRunning)).toHaveLength(2);
    host.stop.abort();
    await expect(call).rejects.toThrow('was stopped');
    await until(() => !pids().some(isRunning));
  });

  test('a timeout fails the state, unless it is ignored', async () => {
    const slow = 'name: sleep 600 & wait, timeout: 0.05';
    expect(await host.apply(`cmd.run {${slow}}`, `cmd.run {${slow}, ignore_timeout: true}`)).toMatchObject([
      { result: false, changes: { retcode: 1 }, comment: expect.stringContaining('timed out') },
      { result: true, changes: { retcode: 0 } },
    ]);
  });
});

describe('another user', () => {
  asRoot('gets their identity and login environment, under the given variables (needs root)', async () => {
    const lines = await output('id -un; id -G; echo $LOGNAME $A', 'runas=nobody', 'env={A: 1}');
    expect(lines).toBe(`nobody\n${execFileSync('id', ['-G', 'nobody']).toString()}nobody 1`);
  });

  asRoot('keeps their supplementary groups (needs root)', async () => {
    const identity = { user: { uid: 4242 }, gid: 4243, groups: [4243, 4244] };
    const args = ['-c', 'id -u; id -G; pwd; echo $A $BRINE_LAUNCH; exit 5'];
    const launch = launchAs(identity, { program: '/bin/sh', args, cwd: host.out, env: { A: '1' } });
    const { stdout, status } = await runProcess(launch, { output: 'joined', signal: host.stop.signal });
    expect([stdout.toString(), status]).toEqual([`4242\n4243 4244\n${host.out}\n1\n`, 5]);
  });
});

describe('states', () => {
  test.each([
    ['', { result: true, changes: {} }],
    ["changed=no comment='in place'", { result: true, comment: 'in place', changes: {} }],
    ['work\nchanged=yes url=a?b=c', { changes: expect.objectContaining({ stdout: 'work', url: 'a?b=c' }) }],
    ['{"changed": true, "n": 1}', { changes: expect.objectContaining({ stdout: '', n: 1, retcode: 0 }) }],
    ['changed=perhaps', { result: false }],
    ["it's done", { result: false }],
  ])('a stateful command that prints %j', async (printed, expected) => {
    host.write({ 'out/report': printed });
    expect(await host.apply('cmd.run {name: cat @OUT@/report, stateful: true}')).toEqual([
      expect.objectContaining(expected),
    ]);
  });

  test('cmd.wait says that it did not run, and the run shows the onchanges form once', async () => {
    const results = await host.apply('cmd.wait {name: a}', 'cmd.wait {name: b}');
    expect(results[1].comment).toContain('not run');
    expect(results.flatMap(({ warnings = [] }) => warnings)).toEqual([expect.stringContaining('onchanges')]);
  });
});

test('code runs in its interpreter, and a script or a command gives only what was asked for', async () => {
  host.write({ 'salt/job.sh': '#!/bin/sh\nexit {{ 1 + 2 }}\n' });
  expect(await host.call('cmd.exec_code', 'sh', 'echo "$1"', 'args=a b;c')).toEqual({ value: 'a b;c', retcode: 0 });
  expect(await host.call('cmd.script_retcode', 'salt://job.sh')).toEqual({ value: 3, retcode: 3 });
  expect((await host.call('cmd.run_bg', 'exit 1')).value).toEqual({ pid: expect.any(Number) });
});
