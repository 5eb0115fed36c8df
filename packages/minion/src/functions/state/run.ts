import { BrineError, type StateResult } from '@brine/core';
import { runCatalog } from '@brine/engine';
import { Returned } from '@brine/functions';
import { descendsFrom } from '../../claims';
import type { MinionContext } from '../../context';
import type { Holder } from '../../host-lock';
import type { RunArguments, Subject } from './arguments';
import { compile, compileFailure, refusal, requestFor } from './compile';
import { describeHolder, disabledAnswer, enabledStates, stateLock } from './control';
import { Scopes } from './scopes';
import { sourcesOf } from './sources';
import { RunTransforms } from './transforms';

const STATE_FAILED_RETCODE = 2;
const FIRST_PROGRESS_MS = 250;

/** Compiles `subject` and runs it, under the host's lock. Every `state.*` function that runs states ends here. */
export async function runStates(
  fun: string,
  subject: Subject,
  args: RunArguments,
  context: MinionContext,
): Promise<Returned> {
  const disabled = disabledAnswer(subject.source, context);
  if (disabled) return disabled;
  const run = () => RunTransforms.during(context, (transforms) => compileAndRun(subject, args, context, transforms));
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

async function compileAndRun(
  subject: Subject,
  args: RunArguments,
  outer: MinionContext,
  transforms: RunTransforms,
): Promise<Returned> {
  const request = requestFor(subject, 'catalog', args, outer);
  const { result: compiled, scope } = await compile(request, outer, transforms);
  if (compiled.kind === 'failed') return compileFailure(compiled);
  if (compiled.kind !== 'catalog') throw new BrineError('the compile gave no catalog');

  const { catalog, pillar } = compiled;
  outer.files.expect?.(sourcesOf(catalog));
  const scopes = new Scopes(request, outer, transforms);
  const onResults = (batch: StateResult[]): void => {
    if (!outer.isInStateRun) outer.job.onResults(batch, catalog.states.length + scopes.delayedStates);
  };
  // Without an empty batch, a run whose first state is slow would show no progress until that state ends.
  const firstProgress = setTimeout(onResults, FIRST_PROGRESS_MS, []);
  const { results, succeeded } = await runCatalog(catalog, {
    ...scopes.open(pillar, scope),
    states: enabledStates(outer),
    dryRun: request.test,
    failhard: args.failhard ?? outer.minion.settings.failhard,
    onResults(batch) {
      clearTimeout(firstProgress);
      onResults(batch);
    },
    fireEvent: (name, data) => outer.minion.upstream.fireStateEvent(outer.job.jid, name, data),
  }).finally(() => clearTimeout(firstProgress));
  const value = new Map(results.map(({ key, fields }) => [key, fields]));
  return new Returned(value, succeeded ? 0 : STATE_FAILED_RETCODE, 'highstate');
}
