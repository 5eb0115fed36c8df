import { setTimeout as sleep } from 'node:timers/promises';

const WAVE = 500;
const LOOK_EVERY_MS = 5;
/** Minions that are frozen or far away hold the next wave up for no longer than this. */
const LONGEST_PAUSE_MS = 500;

interface Offer {
  /** Until the minion has answered. */
  readonly isOffered: boolean;
}

/**
 * Sends a large job's offers in waves. While answers keep coming from peers that it has not just read, ZeroMQ does not
 * return to one that it has, so without the pauses another job could not end until all of these had begun.
 */
export async function sendInWaves<Part extends Offer>(
  parts: readonly Part[],
  send: (part: Part) => void,
): Promise<void> {
  for (let start = 0; start < parts.length; start += WAVE) {
    const wave = parts.slice(start, start + WAVE);
    wave.forEach(send);
    if (start + WAVE < parts.length) await ebb(wave);
  }
}

/** Resolves when all have answered, or most have and the answers have stopped. */
async function ebb(wave: readonly Offer[]): Promise<void> {
  const deadline = performance.now() + LONGEST_PAUSE_MS;
  for (let before = wave.length; performance.now() < deadline;) {
    await sleep(LOOK_EVERY_MS);
    const unanswered = wave.filter(({ isOffered }) => isOffered).length;
    if (unanswered === 0 || (unanswered === before && unanswered < wave.length / 2)) return;
    before = unanswered;
  }
}
