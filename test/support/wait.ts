import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 45_000;
const POLL_MS = 25;

/** Polls until `look` gives something other than false or undefined, and gives that. */
export async function waitFor<T>(
  what: string,
  look: () => T | false | undefined | Promise<T | false | undefined>,
): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const seen = await look();
    if (seen !== false && seen !== undefined) return seen;
    await sleep(POLL_MS);
  }
  throw new Error(`gave up waiting for ${what}`);
}
