import fs from 'node:fs';
import path from 'node:path';
import { errorCode, makePrivateFolder } from '@brine/core';

/** A file that counts only while the process that made it lives, so `kill -9` leaves nothing that matters. */
export interface Claim {
  readonly file: string;
  readonly pid: number;
  readonly label: string;
}

/** The path for a claim of this process. Its folder is made, and the file is not. */
export function claimPath(folder: string, label: string): string {
  return path.join(makePrivateFolder(folder), [process.pid, birthOf(process.pid), label].join('_'));
}

/** Also removes those whose process has gone. */
export function liveClaims(folder: string): Claim[] {
  if (!fs.existsSync(folder)) return [];
  return fs.readdirSync(folder).flatMap((name) => {
    const [pid, birth, label = ''] = name.split('_');
    const file = path.join(folder, name);
    if (birthOf(Number(pid)) === birth) return [{ file, pid: Number(pid), label }];
    fs.rmSync(file, { force: true });
    return [];
  });
}

/** What tells a live process from an earlier one with its pid, also across a reboot. Undefined if there is none. */
function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return String(process.kill(pid, 0));
    const [state, ...later] = statusOf(pid);
    const boot = fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
    return state === 'Z' ? undefined : `${boot}.${later[18] ?? ''}`;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ESRCH') return undefined;
    throw error;
  }
}

/** Whether this process was started, however indirectly, by the process `pid`. */
export function descendsFrom(pid: number): boolean {
  for (let ancestor = process.ppid; ancestor > 0; ancestor = parentOf(ancestor)) if (ancestor === pid) return true;
  return false;
}

function parentOf(pid: number): number {
  try {
    return Number(statusOf(pid)[1]);
  } catch {
    return 0;
  }
}

/** The fields of proc(5)'s `stat` after the command's name: the state, the parent, and as the 20th the start time. */
function statusOf(pid: number): string[] {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'latin1');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}
