import type { Observations } from '@brine/functions';
import type { Mode } from './attempt';
import { notRun, unchanged, withRemark } from './ending';
import { pending, type Forecast } from './forecast';
import { checked } from './guards';

/** Applies plans, each once `beforeChange` has resolved. */
export function realRun(beforeChange: () => Promise<void>, observations: Observations, signal: AbortSignal): Mode {
  return {
    async settle(plan, functions) {
      if (plan.kind === 'needs') return unchanged(false, plan.comment);
      await beforeChange();
      if (signal.aborted) return notRun('failure', 'the job was stopped');
      try {
        const { result, comment, changes } = await plan.apply(functions);
        return { succeeds: result, comment, changes };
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
    settle: (plan) => forecast.predict(plan),
    check: (ending) =>
      ending.isPending ? withRemark({ ...ending, succeeds: null }, 'check_cmd would decide the result') : ending,
  };
}

/** Asks only whether a change is coming. What the plan lacks may yet be made by a state that runs in between. */
export const PROBE: Mode = {
  settle: (plan) => pending({ ...(plan.kind === 'needs' ? plan.pending : plan), expected: true }),
  check: (ending) => ending,
};
