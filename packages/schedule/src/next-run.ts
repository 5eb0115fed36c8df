import type { JobRecord } from './diary';
import type { ScheduledJob } from './scheduled-job';

/** A time of the calendar that is missed by more than this is left out: what is safe at night may not be at noon. */
export const GRACE_MS = 5 * 60_000;
/** As in cron, a clock that goes back by more than this was wrong before, and the calendar starts afresh. */
const LARGEST_REMEMBERED_STEP_MS = 3 * 3_600_000;

type NextRun = JobRecord['next'];

export function nextRun({ timing, splay }: ScheduledJob, now: number, lastSlot = now): NextRun {
  if (timing === undefined) return undefined;
  if (timing.kind === 'interval') return splayed(now + timing.everyMs, splay);
  const isForgotten = timing.recurs && lastSlot - now > LARGEST_REMEMBERED_STEP_MS;
  const slot = timing.after(isForgotten ? now : Math.max(now, lastSlot));
  return slot === undefined ? undefined : splayed(slot, splay);
}

/** The next run of a job that was planned before the daemon restarted, or before the clock went back. */
export function resumedRun(job: ScheduledJob, now: number, { next, lastSlot }: JobRecord): NextRun {
  const fresh = nextRun(job, now, lastSlot);
  if (!next || (fresh && fresh.slot < next.slot)) return fresh;
  // Hosts that come back together must not all catch up in the same second.
  return job.timing?.kind === 'interval' && next.due < now ? splayed(now, job.splay) : next;
}

function splayed(slot: number, [least, most]: ScheduledJob['splay']): NextRun {
  return { slot, due: slot + Math.round(1000 * (least + Math.random() * (most - least))) };
}
