import { existsSync, readdirSync } from 'node:fs';
import { errorCode } from '@brine/core';
import { readSystemFile } from './query';

/** Signals the session that `leader` began, and those descendants that have begun their own, as `su` and `sudo` do. */
export function signalFamily(leader: number, signal: NodeJS.Signals): void {
  const family = familyOf(leader);
  // A handler must not get SIGTERM twice, and SIGKILL to the group also reaches what was forked a moment ago.
  for (const target of signal === 'SIGKILL' || family.size === 0 ? [-leader, ...family] : family) {
    try {
      process.kill(target, signal);
    } catch (error) {
      if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
    }
  }
}

export function familyOf(leader: number): Set<number> {
  const processes = listProcesses();
  const family = new Set(processes.filter(({ session }) => session === leader).map(({ pid }) => pid));
  // A set's iterator also visits what is added on the way.
  for (const member of family) for (const { pid, parent } of processes) if (parent === member) family.add(pid);
  return family;
}

function listProcesses(): { pid: number; parent: number; session: number }[] {
  const pids = existsSync('/proc') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    const status = readSystemFile(`/proc/${pid}/stat`) ?? '';
    const [state, parent, , session] = status.slice(status.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? [] : { pid: Number(pid), parent: Number(parent), session: Number(session) };
  });
}
