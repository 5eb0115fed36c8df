import { existsSync, readdirSync } from 'node:fs';
import { errorCode } from '@brine/core';
import { readSystemFile } from './query';

/** Kills the session that `leader` began, and those descendants that have begun their own, as `su` and `sudo` do. */
export function killFamily(leader: number): void {
  for (const target of [-leader, ...familyOf(leader)]) {
    try {
      process.kill(target, 'SIGKILL');
    } catch (error) {
      if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
    }
  }
}

function familyOf(leader: number): Set<number> {
  const processes = listProcesses();
  const family = new Set(processes.filter(({ session }) => session === leader).map(({ pid }) => pid));
  // A set's iterator also visits what is added on the way.
  for (const member of family) for (const { pid, parent } of processes) if (parent === member) family.add(pid);
  return family;
}

function listProcesses(): { pid: number; parent: number; session: number }[] {
  const pids = existsSync('/proc') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.map((pid) => {
    const status = readSystemFile(`/proc/${pid}/stat`) ?? '';
    const [, parent, , session] = status.slice(status.lastIndexOf(')') + 2).split(' ');
    return { pid: Number(pid), parent: Number(parent), session: Number(session) };
  });
}
