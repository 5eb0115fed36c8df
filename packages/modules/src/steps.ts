import { BrineError, dict, type Awaitable, type FunctionCaller } from '@brine/core';
import { alreadyRight, type ChangePlan, type NeedsPlan, type Outcome, type Plan } from '@brine/functions';

type Prediction = NeedsPlan['pending'];

/** A change that either happens as predicted or throws. `done` is what to say afterwards. */
export function step(prediction: Prediction, done: string, work: () => Awaitable<unknown>): ChangePlan {
  return {
    kind: 'change',
    ...prediction,
    async apply() {
      await work();
      return { result: true, comment: done, changes: prediction.changes };
    },
  };
}

/** One plan that carries out several in turn. It stops at the first failure, and reports what was done until then. */
export function inSteps(steps: readonly (Plan | undefined)[], whenRight: string): Plan {
  const refusal = steps.find((plan) => plan?.kind === 'cannot');
  if (refusal) return refusal;
  const due = steps.filter((plan) => plan?.kind === 'change' || plan?.kind === 'needs');
  if (due.length === 0) return alreadyRight(whenRight);
  const pending = together(due.map((plan) => (plan.kind === 'needs' ? plan.pending : plan)));
  const held = due.filter((plan) => plan.kind === 'needs');
  if (held.length > 0)
    return { kind: 'needs', missing: held.flatMap(({ missing }) => missing), comment: commentOf(held), pending };
  const ready = due.filter((plan) => plan.kind === 'change');
  return { kind: 'change', ...pending, apply: (functions) => applyInTurn(ready, functions) };
}

function together(predictions: readonly Prediction[]): Prediction {
  const expects = (ending: boolean | null): boolean => predictions.some(({ expected }) => expected === ending);
  return {
    comment: commentOf(predictions),
    changes: new Map(predictions.flatMap(({ changes }) => [...changes])),
    expected: !expects(false) && (expects(null) ? null : true),
    creates: predictions.flatMap(({ creates = [] }) => creates),
    alters: predictions.flatMap(({ alters = [] }) => alters),
    hasUnknownEffects: predictions.some(({ hasUnknownEffects }) => hasUnknownEffects),
  };
}

async function applyInTurn(plans: readonly ChangePlan[], functions: FunctionCaller): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const plan of plans) {
    const outcome = await outcomeOf(plan, functions);
    outcomes.push(outcome);
    if (!outcome.result) break;
  }
  return {
    result: outcomes.every(({ result }) => result),
    comment: commentOf(outcomes),
    changes: new Map(outcomes.flatMap(({ changes }) => [...changes])),
  };
}

async function outcomeOf(plan: ChangePlan, functions: FunctionCaller): Promise<Outcome> {
  try {
    return await plan.apply(functions);
  } catch (error) {
    if (error instanceof BrineError) return { result: false, comment: error.message, changes: dict() };
    throw error;
  }
}

function commentOf(parts: readonly { readonly comment: string }[]): string {
  return [...new Set(parts.map(({ comment }) => comment))].join('\n');
}
