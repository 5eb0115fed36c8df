import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StopRequest } from '@brine/core';
import { familyOf, signalFamily } from './kill';

const GRACE_MS = 10_000;
const LOOK_EVERY_MS = 50;

/** Ends a command as `reason` asks, or by default with SIGKILL. Resolves when the job need not wait for it any more. */
export async function stopCommand(pid: number, output: readonly Readable[], reason: unknown): Promise<void> {
  const treatment = reason instanceof StopRequest ? reason.treatment : 'kill';
  if (treatment === 'terminate') {
    signalFamily(pid, 'SIGTERM');
    for (let waited = 0; waited < GRACE_MS && familyOf(pid).size > 0; waited += LOOK_EVERY_MS)
      await sleep(LOOK_EVERY_MS);
  }
  if (treatment === 'leave') output.filter((stream) => !stream.destroyed).forEach(keepReading);
  else signalFamily(pid, 'SIGKILL');
  for (const stream of output) stream.destroy();
}

/** A command whose output has no reader dies of SIGPIPE at its next line. */
function keepReading(stream: Readable): void {
  spawn('cat', { stdio: [stream, 'ignore', 'ignore'], detached: true })
    .on('error', () => undefined)
    .unref();
}
