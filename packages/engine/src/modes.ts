import { andThen, type Awaitable } from '@brine/core';
import type { ChangePlan, NeedsPlan, Observations } from '@brine/functions';
import type { Mode } from './attempt';
import { notRun, unchanged, withRemark, type Ending } from './ending';
import { pending, type Forecast, type Unapplied } from './forecast';
import { checked } from './guards';

/** Applies plans, each once `beforeChange` has resolved. */
export function realRun(beforeChange: () => Promise<void>, observations: Observations, signal: AbortSignal): Mode {
  return {
    async settle(plan, functions) {
      if (plan.kind === 'needs') return unchanged(false, plan.comment);
      await beforeChange();
      if (signal.aborted) return notRun('failure', 'the job was stopped');
      try {
        const { result, comment, changes, jid } = await plan.apply(functions);
        return { succeeds: result, comment, changes, jid };
      } finally {
        observations.forget();
      }
    },
    check: (ending, commands, asker) => (signal.aborted ? ending : checked(ending, commands, asker)),
  };
}

/** Predicts plans, each in the light of those before it. */
export function dryRun(forecast: Forecast): Mode {
  return {
    settle: (plan) => lookCloser(plan, (closer) => forecast.predict(closer)),
    doubt: (plan, misread) => forecast.doubt(plan, misread),
    check: (ending) =>
      ending.isPending ? withRemark({ ...ending, succeeds: null }, 'check_cmd would decide the result') : ending,
  };
}

/** Asks only whether a change is coming. What the plan lacks may yet be made by a state that runs in between. */
export const PROBE: Mode = {
  settle: (plan) =>
    lookCloser(plan, (closer) => pending({ ...(closer.kind === 'needs' ? closer.pending : closer), expected: true })),
  check: (ending) => ending,
};

/** Hands `settle` the plan's own prediction, if it has one. That may find nothing to change after all. */
function lookCloser(plan: ChangePlan | NeedsPlan, settle: (plan: Unapplied) => Ending): Awaitable<Ending> {
  if (plan.kind === 'needs' || !plan.predict) return settle(plan);
  return andThen(plan.predict(), (closer) =>
    closer.kind === 'change' ? settle(closer) : unchanged(closer.kind === 'right', closer.comment),
  );
}
