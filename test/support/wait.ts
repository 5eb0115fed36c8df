import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 45_000;
const POLL_MS = 25;

/** Polls until `look` gives something other than false or undefined, and gives that. */
export async function waitFor<T>(
  what: string,
  look: () => T | false | undefined | Promise<T | false | undefined>,
): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const seen = await look();
    if (seen !== false && seen !== undefined) return seen;
  }
  throw new Error(`gave up waiting for ${what}`);
}
