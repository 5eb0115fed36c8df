import type { Returned } from '@brine/functions';
import type { MinionContext } from '../../context';
import type { RunArguments, Subject } from './arguments';
import { compileRun, execute, returnOfRun } from './execute';
import { underLock } from './lock';

/**
 * Compiles `subject` and runs it, under the host's lock. Every `state.*` function that runs states ends here. Without a
 * subject it runs that of the plan, or else the highstate.
 */
export async function runStates(
  fun: string,
  subject: Subject | undefined,
  args: RunArguments,
  context: MinionContext,
): Promise<Returned> {
  if (args.plan !== undefined) {
    const { applyPlan } = await import('../../plans/apply');
    return applyPlan(args.plan, { fun, subject, args }, context);
  }
  const wanted = subject ?? { source: { kind: 'top' } };
  return underLock({ fun, source: wanted.source, args }, context, () =>
    compileRun(wanted, args, context, async (run) => {
      const { plans } = context.minion.upstream;
      if (!run.request.test || !plans || context.isInStateRun) return returnOfRun(await execute(run, context));
      const { makePlan } = await import('../../plans/make');
      return makePlan(run, context, plans.keys);
    }),
  );
}
