import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { claimPath, liveClaims } from './claims';

const RETRY_MS = 40;

const holderSchema = z.object({ jid: z.string(), fun: z.string(), pid: z.int() });

export type Holder = z.output<typeof holderSchema>;

export interface HeldLock {
  readonly release: () => void;
  /** Changes what contenders are told that the holder does, if the disk allows. */
  readonly relabel: (fun: string) => void;
}

export type LockAttempt = HeldLock | { readonly heldBy: Holder };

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
    const claim = claimPath(this.#folder, randomUUID());
    const release = () => fs.rmSync(claim, { force: true });
    for (;;) {
      const heldBy = this.holder();
      if (heldBy && !waitsFor(heldBy)) return { heldBy };
      if (!heldBy) {
        fs.writeFileSync(claim, '');
        if (liveClaims(this.#folder).length === 1) {
          const holder = { ...owner, pid: process.pid };
          describeHolder(claim, holder, release);
          return { release, relabel: (fun) => describeAnew(claim, { ...holder, fun }) };
        }
        release();
      }
      await sleep(RETRY_MS * (0.5 + Math.random()), undefined, { signal });
    }
  }

  holder(): Holder | undefined {
    return liveClaims(this.#folder)
      .map(({ file }) => readHolder(file))
      .find((holder) => holder !== undefined);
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

function describeAnew(claim: string, holder: Holder): void {
  try {
    fs.writeFileSync(claim, JSON.stringify(holder));
  } catch {
    // An empty claim still holds the lock.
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
