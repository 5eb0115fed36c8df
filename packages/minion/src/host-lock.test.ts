import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { removeFolder, scratchFolder } from '../../../test/support/scratch';
import { descendsFrom } from './claims';
import { HostLock } from './host-lock';

const owner = (jid) => ({ jid, fun: 'state.apply' });
const [never, always] = [() => false, () => true];
const onLinux = process.platform === 'linux' ? test : test.skip;

let folder, lock;
beforeEach(() => {
  folder = scratchFolder();
  lock = new HostLock(folder, 'state');
});
afterEach(() => removeFolder(folder));

test('a second contender is told who holds the lock, until that one lets go', async () => {
  const { release } = await lock.acquire(owner('1'), never);
  expect(await lock.acquire(owner('2'), never)).toEqual({ heldBy: { ...owner('1'), pid: process.pid } });
  expect(await new HostLock(folder, 'daemon').acquire(owner('3'), never)).toHaveProperty('release');
  release();
  expect(lock.holder()).toBeUndefined();
});

test('contenders that wait hold it one at a time', async () => {
  const steps = [];
  const contend = async (jid) => {
    const { release } = await lock.acquire(owner(jid), always);
    steps.push('in');
    await nextTurn();
    steps.push('out');
    release();
  };
  await Promise.all(['1', '2', '3'].map(contend));
  expect(steps).toEqual(['in', 'out', 'in', 'out', 'in', 'out']);
});

test('a wait can be called off, and leaves no claim', async () => {
  const { release } = await lock.acquire(owner('1'), never);
  await expect(lock.acquire(owner('2'), always, AbortSignal.abort())).rejects.toThrow('aborted');
  release();
  expect(fs.readdirSync(path.join(folder, 'brine/locks/state'))).toEqual([]);
});

onLinux.each([
  ['has died', () => spawnSync('true').pid],
  ['has died, and whose pid another now has', () => 1],
])('the claim of a process that %s holds nothing', async (_, pidOf) => {
  await lock.acquire(owner('1'), never);
  const claims = path.join(folder, 'brine/locks/state');
  const [claim] = fs.readdirSync(claims);
  fs.renameSync(path.join(claims, claim), path.join(claims, claim.replace(/^\d+/, pidOf())));
  expect(await lock.acquire(owner('2'), never)).toHaveProperty('release');
  expect(fs.readdirSync(claims)).toHaveLength(1);
});

test('a process descends from its parent, and not from itself', () => {
  expect([descendsFrom(process.ppid), descendsFrom(process.pid)]).toEqual([true, false]);
});
