import { isList, str, type Dict } from '@brine/core';
import type { EventSubject } from '../events';
import type { MinionTest, Permit } from './permit';

const LIST_KEYS = { fun: 'key.list_all', args: [], kwargs: new Map() };

/** An event's payload as the user may see it, or undefined if they may not. */
export function eventAsSeen(permit: Permit, read: () => Dict, subject: EventSubject | undefined): Dict | undefined {
  if (permit.viewsAll) return read();
  switch (subject?.kind) {
    case 'job': {
      if (permit.hasStarted(subject.job)) return read();
      const seesPart = permit.whereSeen(subject.job);
      return seesPart && subject.minions.some(seesPart) ? listingOnly(seesPart, read()) : undefined;
    }
    case 'presence':
      return permit.seesMinion(subject.minion) ? read() : undefined;
    case 'sent':
      return permit.viewsMinion(subject.minion) ? read() : undefined;
    case 'keys':
      return permit.mayCallOnMaster('wheel', LIST_KEYS) ? read() : undefined;
    case undefined:
      return undefined;
  }
}

function listingOnly(isSeen: MinionTest, payload: Dict): Dict {
  const narrowed = new Map(payload);
  for (const key of ['minions', 'missing']) {
    const ids = payload.get(key);
    if (isList(ids)) narrowed.set(key, ids.map(str).filter(isSeen));
  }
  return narrowed;
}
