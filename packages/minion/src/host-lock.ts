import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, makePrivateFolder } from '@brine/core';
import * as z from 'zod/mini';

const RETRY_MS = 40;

const holderSchema = z.object({ jid: z.string(), fun: z.string(), pid: z.int() });

export type Holder = z.output<typeof holderSchema>;

export type LockAttempt = { readonly release: () => void } | { readonly heldBy: Holder };

/**
 * A lock between the processes of one host, which `kill -9` cannot leave held. Node has no flock, so each contender
 * puts a claim in a folder and then looks for other live claims: of two that race, at least one sees the other.
 */
export class HostLock {
  readonly #folder: string;

  constructor(cacheDir: string, name: string) {
    this.#folder = path.join(cacheDir, 'brine', 'locks', name);
  }

  /** Takes the lock, or names its holder as soon as `waitsFor` says that it is not one to wait for. */
  async acquire(
    owner: Omit<Holder, 'pid'>,
    waitsFor: (holder: Holder) => boolean,
    signal?: AbortSignal,
  ): Promise<LockAttempt> {
    const name = [process.pid, birthOf(process.pid), randomUUID()].join('_');
    const claim = path.join(makePrivateFolder(this.#folder), name);
    const release = () => fs.rmSync(claim, { force: true });
    for (;;) {
      const heldBy = this.holder();
      if (heldBy && !waitsFor(heldBy)) return { heldBy };
      if (!heldBy) {
        fs.writeFileSync(claim, '');
        if (this.#liveClaims().length === 1) {
          describeHolder(claim, { ...owner, pid: process.pid }, release);
          return { release };
        }
        release();
      }
      await sleep(RETRY_MS * (0.5 + Math.random()), undefined, { signal });
    }
  }

  holder(): Holder | undefined {
    return this.#liveClaims()
      .map(readHolder)
      .find((holder) => holder !== undefined);
  }

  #liveClaims(): string[] {
    if (!fs.existsSync(this.#folder)) return [];
    return fs.readdirSync(this.#folder).flatMap((name) => {
      const [pid, birth] = name.split('_');
      const claim = path.join(this.#folder, name);
      if (birthOf(Number(pid)) === birth) return [claim];
      fs.rmSync(claim, { force: true });
      return [];
    });
  }
}

function describeHolder(claim: string, holder: Holder, release: () => void): void {
  try {
    fs.writeFileSync(claim, JSON.stringify(holder));
  } catch (error) {
    release();
    throw error;
  }
}

/** Undefined for a claim that is still empty, or has just gone. */
function readHolder(claim: string): Holder | undefined {
  try {
    return holderSchema.parse(JSON.parse(fs.readFileSync(claim, 'utf8')));
  } catch {
    return undefined;
  }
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
