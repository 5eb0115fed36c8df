import { Session } from 'node:inspector';
import { performance } from 'node:perf_hooks';

const LOOK_EVERY_MS = 2000;
const IDLE_UTILISATION = 0.02;
const WORTH_RETURNING_BYTES = 3 * 2 ** 20;

/**
 * Gives memory back to the system now, and whenever the process has grown and gone quiet. Left alone, V8 keeps the tens
 * of megabytes that one large run took, on every host of a fleet.
 */
export async function keepMemorySmall(): Promise<void> {
  shrinkWhenQuiet(await shrinkHeap());
}

/** The same for a process that has work waiting as it starts. */
export function shrinkWhenQuiet(settledBytes = 0): void {
  let lastLook = performance.eventLoopUtilization();
  setInterval(() => {
    const isIdle = performance.eventLoopUtilization(lastLook).utilization < IDLE_UTILISATION;
    lastLook = performance.eventLoopUtilization();
    if (isIdle && process.memoryUsage.rss() > settledBytes + WORTH_RETURNING_BYTES) {
      void shrinkHeap().then((bytes) => (settledBytes = bytes));
    }
  }, LOOK_EVERY_MS).unref();
}

/** Only the inspector can ask for the collection that also shrinks the young generation. This opens no port. */
async function shrinkHeap(): Promise<number> {
  const session = new Session();
  session.connect();
  await new Promise((resolve) => session.post('HeapProfiler.collectGarbage', () => setImmediate(resolve)));
  session.disconnect();
  return process.memoryUsage.rss();
}
