import { describeError, describeStarter, jidAt, Redactor, str, type Ending, type SelfStarted } from '@brine/core';
import { ConnectionLostError, fromMinion, type MasterLink } from '@brine/transport';
import type { Minion } from '../minion';
import type { SiteFeed } from '../upstream/site-feed';
import type { Journal } from './journal';

/** Half of what a minion holds, so that a long absence of the master leaves room for its first jobs. */
const MOST_UNTOLD_JOBS = 2048;

export interface OwnOrder extends Omit<SelfStarted, 'user'> {
  /** False for a job that the master is not to hear of. */
  readonly isReturned?: boolean;
}

interface Naming {
  readonly jid: string;
  /** Whether its ending is kept until the master has it. */
  readonly isKept: boolean;
  /** Set if the master does not yet know of the job. */
  readonly untold?: SelfStarted;
}

export interface OwnJobParts {
  readonly minion: Minion;
  readonly link: MasterLink;
  readonly journal: Journal;
  /** Absent for a minion with a tree of its own. */
  readonly siteFeed: SiteFeed | undefined;
}

/** Gives ids to the jobs that a daemon starts by itself: the master's while it is there, and else its own. */
export class OwnJobs {
  #latestTime = 0;

  constructor(private readonly parts: OwnJobParts) {}

  async name({ isReturned = true, ...order }: OwnOrder): Promise<Naming> {
    const { minion, link, journal, siteFeed } = this.parts;
    const started = this.#shown(order);
    const { channel } = link;
    try {
      // No offer comes with this job to say that the site's modules have changed.
      if (channel) await siteFeed?.over(channel);
      if (channel && isReturned) return { jid: await channel.request(fromMinion.startOwn, started), isKept: true };
    } catch (error) {
      const level = error instanceof ConnectionLostError ? 'info' : 'warn';
      minion.log[level](`the master will hear of ${describeStarter(order)} when it has run: ${describeError(error)}`);
    }
    const jid = this.#newJid();
    if (!isReturned || !minion.settings.hasMaster) return { jid, isKept: false };
    if (journal.heldCount < MOST_UNTOLD_JOBS) return { jid, isKept: true, untold: started };
    minion.log.warn(
      `the return of ${describeStarter(order)} is not kept: ${MOST_UNTOLD_JOBS} already wait for the master`,
    );
    return { jid, isKept: false };
  }

  /** Nobody waits for such a job, and without a master the log is all that is left of it. */
  noteEnding(order: OwnOrder, jid: string, { outcome, result }: Ending): void {
    const { log } = this.parts.minion;
    const what = `the job ${jid} of ${describeStarter(order)}`;
    if (result?.isError) log.error(`${what} failed: ${str(result.value)}`);
    else if (outcome !== 'returned' || result?.retcode !== 0)
      log.error(`${what} failed: ${outcome}, with the exit code ${result?.retcode ?? 1}`);
    else log.info(`${what} succeeded`);
  }

  /** Arguments from pillar may be secret. */
  #shown({ call, schedule, metadata }: OwnOrder): SelfStarted {
    const { upstream, facts } = this.parts.minion;
    const redactor = new Redactor(upstream.secrets);
    const [shownCall = call] = redactor.calls([call]);
    return {
      call: shownCall,
      schedule,
      metadata: metadata && redactor.value(metadata),
      user: str(facts.opts.get('user') ?? ''),
    };
  }

  /** The master's ids count up from 000 within a millisecond, so none that it offers is mistaken for one of these. */
  #newJid(): string {
    let jid: string;
    do {
      this.#latestTime = Math.max(Date.now(), this.#latestTime + 1);
      jid = jidAt(this.#latestTime).replace(/000$/, '999');
    } while (this.parts.journal.hasTaken(jid));
    return jid;
  }
}
