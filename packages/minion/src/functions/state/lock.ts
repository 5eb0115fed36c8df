import type { StateSource } from '@brine/core';
import type { Returned } from '@brine/functions';
import { descendsFrom } from '../../claims';
import type { MinionContext } from '../../context';
import type { Holder } from '../../host-lock';
import type { RunArguments } from './arguments';
import { refusal } from './compile';
import { describeHolder, disabledAnswer, stateLock } from './control';

/** Calls `run` under the host's lock, unless the states are disabled or another run is in the way. */
export async function underLock(
  { fun, source, args }: { fun: string; source: StateSource; args: RunArguments },
  context: MinionContext,
  run: () => Promise<Returned>,
): Promise<Returned> {
  const disabled = disabledAnswer(source, context);
  if (disabled) return disabled;
  if (args.concurrent || context.isInStateRun) return run();

  const isQueued = args.queue ?? context.minion.settings.state_queue;
  // A run that a command of the holder has started would wait for ever.
  const waitsFor = (holder: Holder): boolean => isQueued && !descendsFrom(holder.pid);
  const lock = await stateLock(context).acquire({ jid: context.job.jid, fun }, waitsFor, context.signal);
  if ('heldBy' in lock) {
    const advice = isQueued
      ? 'This run was started from inside it, so it cannot wait.'
      : 'Pass queue=True to wait for it.';
    return refusal([`${describeHolder(lock.heldBy)}. ${advice}`]);
  }
  try {
    return await run();
  } finally {
    lock.release();
  }
}
