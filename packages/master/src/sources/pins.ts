import type { Job, Store } from '@brine/store';
import type { Session } from '../fleet/session';
import type { JobBoard } from '../jobs/job-board';
import type { RunningPart } from '../jobs/running-part';
import { isStateCall } from './sources';

const MOST_UNSTORED = 20_000;
const UNSTORED_SILENCE_MS = 6 * 60 * 60 * 1000;

interface PinParts {
  readonly store: Store;
  readonly jobs: () => JobBoard;
  readonly newest: () => string;
}

/** Which snapshot of the git remotes each unfinished job is held to. */
export class Pins {
  /** For jobs that the store does not have: those that began while the master was away, or keep no return. */
  readonly #unstored = new Map<string, { readonly snapshot: string; readonly askedAt: number }>();
  readonly #held = new Set<{ readonly snapshot: string | undefined }>();

  constructor(private readonly parts: PinParts) {}

  async snapshotFor(session: Session, jid: string | undefined): Promise<string> {
    const { jobs, newest } = this.parts;
    const { id } = session;
    const running = jobs().runningOn(id);
    if (jid === undefined) return likeliestAsker([...running.values()], session)?.snapshot ?? newest();
    const job = running.get(jid)?.job ?? (await this.#lostJob(id, jid));
    return job?.snapshot ?? this.#pinUnstored(`${id} ${jid}`);
  }

  /** Keeps a snapshot that no job may name for a while, until `signal` is aborted. */
  hold(snapshot: string | undefined, signal: AbortSignal): void {
    const hold = { snapshot };
    if (!signal.aborted) this.#held.add(hold);
    signal.addEventListener('abort', () => this.#held.delete(hold), { once: true });
  }

  async inUse(): Promise<Set<string | undefined>> {
    const { store, jobs } = this.parts;
    const now = Date.now();
    for (const [name, { askedAt }] of this.#unstored)
      if (now - askedAt > UNSTORED_SILENCE_MS) this.#unstored.delete(name);
    const holders = [...this.#held, ...this.#unstored.values(), ...jobs().batches.jobs];
    return new Set([...holders, ...(await store.unfinishedJobs(now))].map(({ snapshot }) => snapshot));
  }

  /** A minion that was given up for lost may still be at work. One whose part has ended has no claim on old pillar. */
  async #lostJob(minion: string, jid: string): Promise<Job | undefined> {
    const { store } = this.parts;
    return (await store.openParts(minion)).some((part) => part.jid === jid) ? store.job(jid) : undefined;
  }

  #pinUnstored(name: string): string {
    const snapshot = this.#unstored.get(name)?.snapshot ?? this.parts.newest();
    this.#unstored.delete(name);
    this.#unstored.set(name, { snapshot, askedAt: Date.now() });
    const [oldest = ''] = this.#unstored.keys();
    if (this.#unstored.size > MOST_UNSTORED) this.#unstored.delete(oldest);
    return snapshot;
  }
}

/** A minion of the first release names its job only to compile. It runs one state job at a time, the oldest first. */
function likeliestAsker(parts: readonly RunningPart[], { channel, role }: Session): Job | undefined {
  const own = parts.filter((part) => part.channel === channel && !part.isOffered);
  // A `salt-call` that connects again does not say which job it runs.
  const adrift = parts.filter((part) => role === 'caller' && part.job.origin === 'caller' && !part.channel?.isOpen);
  const jobs = (own.length > 0 ? own : adrift).map(({ job }) => job);
  return jobs.find(({ calls }) => calls.some(isStateCall)) ?? jobs.at(-1);
}
