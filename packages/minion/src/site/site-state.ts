import { BrineError, dict, fromPlain, isDict, unlessAborted, type FunctionCaller } from '@brine/core';
import { defineState, optional, text } from '@brine/functions';
import type { DeclaredStateFunction, Plan, PlanContext, Registry } from '@brine/functions';
import type { Mapping, SitePlan, SiteStateContext } from './interface';
import type { SiteScript } from './script';
import { checked, outcomeShape, planShape, stateShape } from './shapes';
import { plainMapping, siteContextOf } from './site-context';

type Planner = (args: unknown, context: SiteStateContext) => unknown;

/** A site's state, as the engine runs any other. */
export function siteState(
  written: unknown,
  script: SiteScript,
  builtIns: Registry<DeclaredStateFunction>,
): DeclaredStateFunction {
  const { plan, react, parameters, ...declaration } = checked(stateShape, written, 'the declaration');
  const planWith = (planner: Planner) => (args: unknown, context: PlanContext) =>
    new Planning(script, builtIns, context).plan(planner, args);
  return defineState({
    ...declaration,
    // Every state is given a name, whether it has a use for one or not.
    parameters: { name: optional(text, "The state's name."), ...parameters },
    plan: planWith(plan),
    react: react && planWith(react),
  });
}

/** One plan of a site's state. Its context refuses to act, except while the engine applies that plan. */
class Planning {
  #acting: FunctionCaller | undefined;

  constructor(
    private readonly script: SiteScript,
    private readonly builtIns: Registry<DeclaredStateFunction>,
    private readonly context: PlanContext,
  ) {}

  async plan(planner: Planner, args: unknown): Promise<Plan> {
    const handed: SiteStateContext = {
      ...siteContextOf(this.context, { holder: 'a plan', acting: () => this.#acting }),
      planBuiltIn: (fun, given) => this.#planBuiltIn(fun, given),
    };
    const plan = await this.#run(async () => checked(planShape, await planner(args, handed), 'the plan'));
    if (plan.kind !== 'change') return plan;
    const apply = (functions: FunctionCaller) => {
      this.#acting = functions;
      return this.#run(async () => checked(outcomeShape, await plan.apply(), 'what apply gives')).finally(
        () => (this.#acting = undefined),
      );
    };
    return { ...plan, apply };
  }

  #run<T>(work: () => Promise<T>): Promise<T> {
    return unlessAborted(this.context.signal, this.script.guard(work));
  }

  async #planBuiltIn(fun: string, given: Mapping): Promise<SitePlan> {
    const args = fromPlain(given);
    const plan = await this.builtIns.get(fun).plan(isDict(args) ? args : dict(), this.context);
    if (plan.kind === 'needs')
      return { ...plan, pending: { ...plan.pending, changes: plainMapping(plan.pending.changes) } };
    if (plan.kind !== 'change') return plan;
    const apply = async () => {
      if (!this.#acting) throw new BrineError(`applying ${fun} may change the host, so a plan cannot do it`);
      const outcome = await plan.apply(this.#acting);
      return { ...outcome, changes: plainMapping(outcome.changes) };
    };
    return { ...plan, changes: plainMapping(plan.changes), apply };
  }
}
