import type { Ending } from '@brine/core';
import { SqliteStore, type Job, type Part, type StoredOffer } from '@brine/store';
import type { Tally } from './tally';

/** Every job and every ending passes through the store, whoever started it, so that is where they are counted. */
export class TalliedStore extends SqliteStore {
  constructor(
    cacheDir: string,
    private readonly tally: Tally,
  ) {
    super(cacheDir);
  }

  override addJob(job: Job, parts: readonly Part[], offer?: StoredOffer): Promise<void> {
    return noting(super.addJob(job, parts, offer), () => {
      this.tally.jobs++;
      // The parts of a batch, and of a job that waits, are stored with endings that only stand in.
      if (offer) return;
      for (const { ending } of parts) if (ending && ending.outcome !== 'not started') this.tally.noteEnding(ending);
    });
  }

  override addEndedJob(job: Job & { ownJid: string }, part: Part): Promise<boolean> {
    return noting(super.addEndedJob(job, part), (isNew) => {
      if (isNew) this.tally.jobs++;
      if (isNew && part.ending) this.tally.noteEnding(part.ending);
    });
  }

  override updatePart(jid: string, part: Part): Promise<boolean> {
    return noting(super.updatePart(jid, part), (wasOpen) => {
      if (wasOpen && part.ending) this.tally.noteEnding(part.ending);
    });
  }

  override updateUnstarted(jid: string, minions: readonly string[], ending: Ending | undefined): Promise<number> {
    return noting(super.updateUnstarted(jid, minions, ending), (count) => {
      if (ending) this.tally.noteEnding(ending, count);
    });
  }
}

/** Gives the write's own promise, so that writers go on in the order of their writes. */
function noting<T>(write: Promise<T>, note: (result: T) => void): Promise<T> {
  write.then(note, () => undefined);
  return write;
}
