import fs from 'node:fs';
import path from 'node:path';
import { decode, describeError, dict, encode, isDict, saltCallsOf, StopRequest } from '@brine/core';
import type { Call, Dict, Ending, Logger } from '@brine/core';
import { claimPath, liveClaims } from './claims';

const TREATMENTS = ['kill', 'terminate'] as const;
const STOP_SIGNAL = 'SIGUSR2';

/** The outcome of a job whose signal was aborted. */
export function outcomeOfAbort({ reason }: AbortSignal): Omit<Ending, 'result'> {
  const isKilled = reason instanceof StopRequest && reason.treatment !== 'leave';
  return { outcome: isKilled ? 'killed' : 'interrupted', reason: describeError(reason) };
}

/**
 * The jobs that run on this host, in the daemon and in every `salt-call`. Each is a claim in one folder. To stop one,
 * any process puts a mark beside its claim and signals the process that runs it.
 */
export class RunningJobs {
  readonly #folder: string;
  readonly #log: Logger;
  readonly #stoppers = new Map<string, AbortController>();

  constructor(cacheDir: string, log: Logger) {
    this.#folder = path.join(cacheDir, 'brine', 'jobs');
    this.#log = log;
    process.on(STOP_SIGNAL, () => {
      for (const [claim, stopper] of this.#stoppers) {
        const treatment = TREATMENTS.find((each) => fs.existsSync(`${claim}.${each}`));
        if (treatment) stopper.abort(new StopRequest('an operator stopped the job', treatment));
      }
    });
  }

  /** Lists a job for as long as `run` lasts. The signal that `run` gets is aborted by `outer`, or by `stop`. */
  async track<T>(
    jid: string,
    calls: readonly Call[],
    outer: AbortSignal,
    run: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const stopper = new AbortController();
    const passOn = (): void => stopper.abort(outer.reason);
    if (outer.aborted) passOn();
    outer.addEventListener('abort', passOn);
    const claim = this.#claim(jid, calls);
    if (claim !== undefined) this.#stoppers.set(claim, stopper);
    try {
      return await run(stopper.signal);
    } finally {
      outer.removeEventListener('abort', passOn);
      if (claim !== undefined) this.#withdraw(claim);
    }
  }

  /** Each in Salt's shape: `jid`, `fun`, `arg` and `pid`. */
  list(): Dict[] {
    return liveClaims(this.#folder).flatMap(({ file, label }) => (label.includes('.') ? [] : (readClaim(file) ?? [])));
  }

  /** Gives the pid of the job's process, or undefined if the job does not run here. */
  stop(jid: string, treatment: (typeof TREATMENTS)[number]): number | undefined {
    const claim = liveClaims(this.#folder).find(({ label }) => label === jid);
    if (!claim) return undefined;
    fs.writeFileSync(`${claim.file}.${treatment}`, '');
    process.kill(claim.pid, STOP_SIGNAL);
    return claim.pid;
  }

  /** A job runs even where it cannot be listed: it may be the one that frees a full disk. */
  #claim(jid: string, calls: readonly Call[]): string | undefined {
    try {
      const claim = claimPath(this.#folder, jid);
      const { fun, args } = saltCallsOf(calls);
      fs.writeFileSync(claim, encode(dict({ jid, fun, arg: args, pid: process.pid })));
      return claim;
    } catch (error) {
      this.#log.info(`saltutil.running and kill_job will not see the job ${jid}: ${describeError(error)}`);
      return undefined;
    }
  }

  #withdraw(claim: string): void {
    this.#stoppers.delete(claim);
    try {
      for (const file of [claim, ...TREATMENTS.map((each) => `${claim}.${each}`)]) fs.rmSync(file, { force: true });
    } catch (error) {
      this.#log.warn(`cannot take an ended job off the list of running ones: ${describeError(error)}`);
    }
  }
}

/** Undefined for a claim that is still being written, or has just gone. */
function readClaim(file: string): Dict | undefined {
  try {
    const described = decode(fs.readFileSync(file));
    return isDict(described) ? described : undefined;
  } catch {
    return undefined;
  }
}
