import { BrineError, describeError, encode, jidSchema, maskPasswords, type CompileRequest } from '@brine/core';
import { Returned } from '@brine/functions';
import { completeContext, type MinionContext } from '../context';
import type { RunArguments, Subject } from '../functions/state/arguments';
import { compileRun, execute, returnOfRun, type CompiledRun } from '../functions/state/execute';
import { underLock } from '../functions/state/lock';
import { AppliedPlans } from './applied';
import { CheckedRenders } from './checked-renders';
import { findingDifferences, inputDifferences } from './differences';
import { inputsOf } from './inputs';
import { PlanKeys, type PlanRecord } from './record';
import { Rehearsal } from './rehearsal';
import { remarksOn } from './remarks';

const MOST_DIFFERENCES_SHOWN = 20;
const INHERITED = { exclude: 'exclude', saltenv: 'saltenv', pillarenv: 'pillarenv', pillar: 'pillarOverride' } as const;

interface OpenPlan extends PlanRecord {
  readonly jid: string;
  readonly keys: PlanKeys;
}

/**
 * Runs what the dry run `jid` ran, if all that it went by and all that it predicted still hold. `subject` is absent when
 * the call names no states of its own.
 */
export async function applyPlan(
  jid: string,
  { fun, subject, args }: { fun: string; subject: Subject | undefined; args: RunArguments },
  outer: MinionContext,
): Promise<Returned> {
  let plan: OpenPlan;
  try {
    plan = await open(jid, args, outer);
    assertSameRequest(plan.request, subject, args);
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    return refused(describeError(error));
  }
  const { source, onlyId, exclude, saltenv, pillarenv, pillarOverride: pillar } = plan.request;
  const inherited = { ...args, exclude, saltenv, pillarenv, pillar, failhard: args.failhard ?? plan.failhard };
  const context = completeContext({ ...outer, toolbox: await outer.toolbox.inEnvironment(saltenv, outer.job) });
  const checking = completeContext({ ...context, isCheckingPlan: true });
  return underLock({ fun, source, args }, context, async () => {
    const earlier = new AppliedPlans(context.cacheDir).jobThatApplied(jid);
    if (earlier !== undefined) return refused(`the job ${earlier} has already applied it here`);
    return compileRun({ source, onlyId }, inherited, checking, (run) => checkAndRun(plan, run, checking, context));
  });
}

async function open(jid: string, args: RunArguments, context: MinionContext): Promise<OpenPlan> {
  const { plans } = context.minion.upstream;
  if (!jidSchema.safeParse(jid).success) throw new BrineError(`'${jid}' is not the id of a job`);
  if (!plans) throw new BrineError('a master keeps the plans, and this run has none');
  if (context.isInStateRun) throw new BrineError('a state run cannot apply one from inside itself');
  if (args.concurrent) throw new BrineError('with concurrent=True another run could change the host after the check');
  const keys = new PlanKeys(plans.keys);
  return { jid, keys, ...keys.open(await plans.fetch(jid, context.signal)) };
}

/** The dry run's arguments may be left out or repeated, but not changed. */
function assertSameRequest(reviewed: CompileRequest, subject: Subject | undefined, args: RunArguments): void {
  const differs = (a: unknown, b: unknown): boolean => !encode(a ?? null).equals(Buffer.from(encode(b ?? null)));
  if (subject && (differs(subject.source, reviewed.source) || subject.onlyId !== reviewed.onlyId))
    throw new BrineError('its dry run named other states. With none named, the same are applied');
  for (const name of ['exclude', 'saltenv', 'pillarenv', 'pillar'] as const) {
    if (args[name] !== undefined && differs(args[name], reviewed[INHERITED[name]]))
      throw new BrineError(`its dry run did not have this ${name}=. If it is left out, that of the dry run is used`);
  }
}

/** One compile serves both passes, so the catalog that is checked is the one that is applied. */
async function checkAndRun(
  plan: OpenPlan,
  run: CompiledRun,
  checking: MinionContext,
  context: MinionContext,
): Promise<Returned> {
  const { jid, keys, findings } = plan;
  // Even a dry run executes guards, so states that nobody has reviewed get no further than this.
  const edits = inputDifferences(plan.inputs, await inputsOf(run, context, keys));
  if (edits.length > 0) return stale(edits);

  const renders = new CheckedRenders(findings.renders, keys, context.minion.upstream.secrets);
  const rehearsal = new Rehearsal(checking, keys);
  const check = await rehearsal.run(run, { aroundRender: renders.check, onResults: () => undefined });
  context.signal.throwIfAborted();
  if (renders.differences.length > 0) return stale(renders.differences);
  const found = await rehearsal.findings(check.results, plan.inputs.files);
  const changes = findingDifferences(findings, found, check.results);
  if (changes.length > 0) return stale(changes);
  if (run.request.test) return returnOfRun(check);

  new AppliedPlans(context.cacheDir).add(jid, context.job.jid);
  return returnOfRun(await execute(run, context, { aroundRender: renders.reuse, amend: remarksOn(findings) }));
}

function stale(differences: readonly string[]): Returned {
  const unshown = differences.length - MOST_DIFFERENCES_SHOWN;
  const lines = [...differences.slice(0, MOST_DIFFERENCES_SHOWN), ...(unshown > 0 ? [`and ${unshown} more`] : [])];
  const text = ['The plan is stale, and nothing was changed. Since the dry run:', ...lines].join('\n  - ');
  return new Returned(maskPasswords(text), 1);
}

function refused(reason: string): Returned {
  return new Returned(`The plan was refused, and nothing was changed: ${reason}.`, 1);
}
