import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from './ending';
import type { Retry } from './global-arguments';

// A timer given more than this fires at once.
const LONGEST_WAIT_MS = 2 ** 31 - 1;

/** The last attempt's ending, with a line for each one before it. */
export async function withRetries(attempt: () => Promise<Ending>, retry: Retry, signal: AbortSignal): Promise<Ending> {
  const history: string[] = [];
  let ending = await attempt();
  while (ending.succeeds !== retry.until && history.length + 1 < retry.attempts && (await pause(retry, signal))) {
    history.push(`Attempt ${history.length + 1} ${ending.succeeds ? 'succeeded' : 'failed'}: ${ending.comment}`);
    ending = await attempt();
  }
  return { ...ending, comment: [...history, ending.comment].join('\n') };
}

/** False when the job is stopped first. */
function pause({ interval, splay }: Retry, signal: AbortSignal): Promise<boolean> {
  const milliseconds = (interval + Math.random() * splay) * 1000;
  return sleep(Math.min(Math.max(milliseconds, 0), LONGEST_WAIT_MS), true, { signal }).catch(() => false);
}
