import fs from 'node:fs';
import path from 'node:path';
import { loadMasterConfig } from '@brine/config';
import { compileResultSchema, decodeAs, dict, silentLogger } from '@brine/core';
import { RENDER_LIMITS, RenderPool } from '../../packages/master/src/render/pool';
import { compileTask, pillarTask } from '../../packages/master/src/render/tasks';
import { Fleet } from '../support/fleet';
import { builtCommands } from '../support/programs';
import { waitFor } from '../support/wait';
import { Hold } from './hold';

const WARN = "{% do salt['log.warning']('running away') %}";
const REGEX = `${WARN}{{ ('a' * 60 ~ '!') | regex_match('(a+)+$') }}`;
const LOOP = `${WARN}{% set many = range(100000) | list %}{% for a in many %}{% for b in many %}{% endfor %}{% endfor %}`;
const HEAP = '{% set all = [] %}{% for a in range(100000) %}{% do all.append(range(100000) | list) %}{% endfor %}';

const facts = { id: 'web1', grains: dict(), opts: dict() };

const files = {
  'salt/fine.sls': 'fine: test.nop',
  'salt/calls.sls': "{{ salt['cmd.run']('a') }}{{ salt['cmd.run']('a') }}{{ salt['cmd.run']('held') }}: test.nop",
  'salt/regex.sls': REGEX,
  'salt/loop.sls': LOOP,
  'salt/heap.sls': HEAP,
};

let fleet;
beforeEach(async () => {
  fleet = await Fleet.create({ files });
});
afterEach(() => fleet.remove());

describe('a pool of one process, with small limits', () => {
  let pool, warnings;
  afterEach(() => pool.close());

  function openPool(limits, size = 1) {
    // The real program, behind a line that notes each process. Jinja's own clock stands still, so that on a slow machine
    // too it is the pool that deals with a runaway.
    const real = JSON.stringify(path.join(fs.realpathSync(builtCommands), '../lib/render-process'));
    fleet.write({
      'render.cjs': `require('fs').appendFileSync(__dirname + '/pids', process.pid + ' ');
        process.uptime = () => 0; require(${real});`,
    });
    warnings = [];
    const note = (message) => warnings.push(message);
    const options = {
      program: fleet.path('render.cjs'),
      masterOpts: loadMasterConfig(fleet.path('master')).opts,
      limits: { ...RENDER_LIMITS, stallMs: 250, ...limits },
      log: { ...silentLogger, warn: note, error: note },
    };
    pool = new RenderPool(options, size);
  }

  const pids = () => fleet.read('pids').trim().split(' ').map(Number);
  const runningAway = () => waitFor('the runaway', () => warnings.some((each) => each.includes('running away')));

  /** Gives the ID of the one state, or else what went wrong. */
  async function compile(name, askMinion) {
    const request = { source: { kind: 'sls', names: [name] }, goal: 'catalog', test: false };
    const task = compileTask(
      { facts, request, pillar: dict(), functions: 'cmd.run', wantsLog: false, secrets: [] },
      askMinion,
    );
    try {
      const { result } = await pool.run(task, { isOpen: true });
      const { catalog, errors } = decodeAs(compileResultSchema, result);
      return errors?.join() ?? catalog.states[0].id;
    } catch (error) {
      return error.message;
    }
  }

  /** Starts a compile, and waits until it is at its last host call. `finish` answers that, and gives the outcome. */
  async function suspendedCompile() {
    const calls = [];
    let release;
    const compiled = compile('calls', async ({ args: [word] }) => {
      calls.push(word);
      return word === 'held' ? new Promise((resolve) => (release = resolve)) : `${word}${calls.length}-`;
    });
    await waitFor('the last host call', () => release !== undefined);
    const finish = async () => {
      release('end');
      return { id: await compiled, calls };
    };
    return { compiled, finish };
  }

  const EACH_CALL_ONCE = { id: 'a1-a2-end', calls: ['a', 'a', 'held'] };

  test.each(['loop', 'regex'])(
    'compiles move out of the way of a runaway %s, and repeat no host call',
    async (name) => {
      openPool();
      const suspended = await suspendedCompile();
      const runaway = compile(name);
      await runningAway();
      expect(await Promise.race([runaway, compile('fine')])).toBe('fine');
      expect(await Promise.race([runaway, suspended.finish()])).toEqual(EACH_CALL_ONCE);
      expect(pids().length).toBeGreaterThan(1);
    },
  );

  test.each(['loop', 'regex'])('a runaway %s fails at the time limit, and its process is gone', async (name) => {
    openPool({ computeMs: 1000 });
    expect(await compile(name)).toBe('the compile computed for more than 1 s without a pause');
    expect(pids().filter(isRunning)).toEqual([]);
  });

  test('a heap overflow fails only its own compile', async () => {
    openPool({ heapMegabytes: 48, stallMs: 60_000 });
    const suspended = await suspendedCompile();
    const outcomes = await Promise.all([compile('heap'), compile('fine')]);
    expect(outcomes).toEqual(['the compile used more than 48 MB of memory', 'fine']);
    expect(await suspended.finish()).toEqual(EACH_CALL_ONCE);
  });

  test('a large catalog that is still being sent does not take the blame for the runaway after it', async () => {
    fleet.write({ 'salt/large.sls': "large: {test.nop: [name: {{ 'x' * 3000000 }}]}" });
    openPool();
    const [large, runaway] = [compile('large'), compile('regex')];
    expect(await Promise.race([large, runaway])).toBe('large');
  });

  test('a compile whose process is killed starts again, and repeats no host call', async () => {
    openPool({ stallMs: 60_000 });
    const suspended = await suspendedCompile();
    process.kill(pids()[0], 'SIGKILL');
    await waitFor('a second process', () => pids().length === 2);
    expect(await suspended.finish()).toEqual(EACH_CALL_ONCE);
  });

  test("a pillar's host call that dies with its process is reported, and not made again", async () => {
    const hold = new Hold(fleet, 'pillar-call');
    fleet.write({
      'pillar/top.sls': 'base: {web1: [a]}',
      'pillar/a.sls': `a: {{ salt['cmd.shell']('${hold.command}') }}`,
    });
    openPool({ stallMs: 60_000 });
    const pillar = pool.run(pillarTask(facts, {}), { isOpen: true });
    await hold.reached();
    expect(await compile('fine')).toBe('fine');
    process.kill(pids()[0], 'SIGKILL');
    expect((await pillar).get('_errors')).toEqual([expect.stringContaining("Rendering SLS 'a' failed")]);
    expect(warnings.join()).toContain('died during cmd.shell, which may have run and is not repeated');
    expect(hold.runs).toBe(1);
  });

  test('waiting for a minion has a limit of its own', async () => {
    openPool({ waitMs: 100 });
    expect(await (await suspendedCompile()).compiled).toContain('cmd.run gave no answer in 0.1 s');
  });

  const burst = () => Promise.all(Array.from({ length: 20 }, () => compile('fine')));

  test('a short burst starts no second process', async () => {
    openPool({ stallMs: 60_000, backlogMs: 60_000 }, 2);
    expect(new Set(await burst())).toEqual(new Set(['fine']));
    expect(pids()).toHaveLength(1);
  });

  test('a lasting backlog starts a second process, which is the first to retire', async () => {
    openPool({ stallMs: 60_000, backlogMs: 1, spareIdleMs: 1 }, 2);
    expect(new Set(await burst())).toEqual(new Set(['fine']));
    expect(pids().length).toBeGreaterThan(1);
    await waitFor('the retirement', () => pids().filter(isRunning).length === 1);
  });

  test('an idle process is retired, and another is started on demand', async () => {
    openPool({ idleMs: 1 });
    await compile('fine');
    await waitFor('the retirement', () => !pids().some(isRunning));
    expect(await compile('fine')).toBe('fine');
  });
});

describe('a master with a runaway pillar', () => {
  const rendererPid = () => Number(fleet.read('renderer'));
  // A template's own limits would end it after a few seconds, so this runaway is a script.
  const spin = () => `export default async ({ id, call }) => {
    if (id !== 'stuck') return {};
    await call('cmd.shell', 'echo $PPID > ${fleet.path('renderer')}');
    await call('log.warning', 'running away');
    for (;;);
  }`;

  beforeEach(async () => {
    fleet.write({ 'salt/_pillar/spin.mjs': spin(), 'master/master.d/spin.conf': 'ext_pillar: [spin: {}]' });
    await fleet.startMaster();
    await fleet.startMinions({ web1: {} });
    fleet.configureMinion('stuck');
    fleet.launch('stuck');
    await fleet.waitForLog('master', 'running away');
  });

  test('answers pings and other compiles, and admits the minion with a faulty pillar once that process dies', async () => {
    expect(await fleet.json('salt', 'web1', 'test.ping')).toEqual({ web1: true });
    expect((await fleet.salt('web1', 'state.apply', 'fine')).code).toBe(0);
    process.kill(rendererPid(), 'SIGKILL');
    await fleet.waitForMinion('stuck');
    const errors = await fleet.json('salt', 'stuck', 'pillar.get', '_errors');
    expect(errors).toEqual({ stuck: ['the compile ended its render process (SIGKILL)'] });
  });

  test('leaves no render process behind when it is killed', async () => {
    expect(isRunning(rendererPid())).toBe(true);
    await fleet.daemon('master').stop('SIGKILL');
    await waitFor('the render process to die', () => !isRunning(rendererPid()));
  });
});

function isRunning(pid) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0);
    // In a container nobody may ever collect a dead orphan.
    return !fs.readFileSync(`/proc/${pid}/stat`, 'latin1').includes(') Z ');
  } catch {
    return false;
  }
}
