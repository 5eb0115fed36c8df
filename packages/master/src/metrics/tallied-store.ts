import type { Store } from '@brine/store';
import type { Tally } from './tally';

/** Every job and every ending passes through the store, whoever started it, so that is where they are counted. */
export function tallyWrites(store: Store, tally: Tally): void {
  store.addJob = noting(store.addJob.bind(store), (_, _job, parts, offer) => {
    tally.jobs++;
    // The parts of a batch, and of a job that waits, are stored with endings that only stand in.
    if (offer) return;
    for (const { ending } of parts) if (ending && ending.outcome !== 'not started') tally.noteEnding(ending);
  });
  store.addEndedJob = noting(store.addEndedJob.bind(store), (isNew, _job, { ending }) => {
    if (isNew) tally.jobs++;
    if (isNew && ending) tally.noteEnding(ending);
  });
  for (const method of ['updatePart', 'declarePart'] as const) {
    store[method] = noting(store[method].bind(store), (wasOpen, _jid, { ending }) => {
      if (wasOpen && ending) tally.noteEnding(ending);
    });
  }
  store.updateUnstarted = noting(store.updateUnstarted.bind(store), (count, _jid, _minions, ending) => {
    if (ending) tally.noteEnding(ending, count);
  });
}

/** Gives the write's own promise, so that writers go on in the order of their writes. */
function noting<Given extends unknown[], Result>(
  write: (...given: Given) => Promise<Result>,
  note: (result: Result, ...given: Given) => void,
): (...given: Given) => Promise<Result> {
  return (...given) => {
    const written = write(...given);
    written.then(
      (result) => note(result, ...given),
      () => undefined,
    );
    return written;
  };
}
