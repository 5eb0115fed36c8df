import { describeError } from '@brine/core';
import type { Returned } from '@brine/functions';
import type { KeyPair } from '@brine/transport';
import type { MinionContext } from '../context';
import { returnOfRun, type CompiledRun } from '../functions/state/execute';
import { inputsOf } from './inputs';
import { PlanKeys } from './record';
import { Rehearsal } from './rehearsal';

/** A dry run whose return carries the plan that `plan=` can apply. */
export async function makePlan(run: CompiledRun, context: MinionContext, own: KeyPair): Promise<Returned> {
  const keys = new PlanKeys(own);
  const rehearsal = new Rehearsal(context, keys);
  const report = await rehearsal.run(run);
  try {
    const inputs = await inputsOf(run, context, keys);
    const findings = await rehearsal.findings(report.results, inputs.files);
    const plan = keys.seal({ request: run.request, failhard: run.failhard, inputs, findings });
    return returnOfRun(report, plan);
  } catch (error) {
    // The predictions are true all the same.
    context.log.warn(`the dry run ${context.job.jid} leaves no plan: ${describeError(error)}`);
    return returnOfRun(report);
  }
}
