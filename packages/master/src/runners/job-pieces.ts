import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Job, JobPage, Part } from '@brine/store';
import type { MasterView } from './context';

type Store = MasterView['store'];

const JOBS_A_PAGE = 500;
const PARTS_A_TURN = 50;

/** The jobs within `bounds`, a page at a time. Other work gets its turn between pages. */
export async function* pagesOfJobs(store: Store, bounds: Omit<JobPage, 'limit'>): AsyncGenerator<Job[]> {
  for (let rest = bounds; ;) {
    const page = await store.jobs({ ...rest, limit: JOBS_A_PAGE });
    yield page;
    if (page.length < JOBS_A_PAGE) return;
    rest = { ...rest, [bounds.oldestFirst ? 'after' : 'before']: page.at(-1)?.jid };
    await nextTurn();
  }
}

/** A job's parts, read one at a time, since each may be large. */
export async function* partsOf(store: Store, jid: string): AsyncGenerator<Part> {
  let count = 0;
  for (const minion of (await store.outcomes(jid)).keys()) {
    const part = await store.part({ jid, minion });
    if (part) yield part;
    if (++count % PARTS_A_TURN === 0) await nextTurn();
  }
}
