import type { Awaitable, DeclaredState, Dict, RequisiteKind, Value } from '@brine/core';
import { binderFor, gathersNamed, type Binder, type Signature } from './bind';
import type { HostContext } from './context';
import type { Foresight } from './foresight';
import type { Observations } from './observations';
import type { Arguments, Parameters } from './parameters';
import type { Plan } from './plan';
import type { DirectCaller } from './registry';

/** All that a state is handed to plan with. It holds no test flag, and its `functions` refuse any that acts. */
export interface PlanContext extends HostContext {
  readonly functions: Omit<DirectCaller<never>, 'invoke'>;
  /** The state's ID and the SLS that declared it. */
  readonly stateId: string;
  readonly sls: string;
  readonly observations: Observations;
  readonly foresight: Foresight;
  /** What states leave for later ones of their run, as `file.accumulated` does. It is never forgotten. */
  readonly notes: Pick<Observations, 'of'>;
  /** The states that this one's `require`, or another kind, leads to, and those with the `_in` form on it. */
  readonly required: (kind?: RequisiteKind) => readonly DeclaredState[];
  /** Every state of the catalog, so that one question to the host can serve them all. */
  readonly declared: readonly DeclaredState[];
  /** Warns of a gathered argument that turns out to have no use, as of any unknown one. `fate` follows "so". */
  readonly passOver: (argument: Value, fate?: string) => void;
}

interface StateTraits {
  /** One sentence, for `sys.state_doc` and the reference. */
  readonly summary: string;
  readonly aliases?: readonly string[];
  /** Set when a second run acts again, as a bare `cmd.run` does. */
  readonly alwaysActs?: boolean;
  /** A better way to write the state. A run gives one piece of advice, on the first state that has any. */
  readonly advice?: string;
}

type Planner<Args> = (args: Args, context: PlanContext) => Awaitable<Plan>;

/** Naming a global argument (`check_cmd`, `runas`, `umask`) among the parameters claims it from the engine. */
export interface StateDeclaration<P extends Parameters> extends Signature<P>, StateTraits {
  /** Looks at the host and changes nothing, but for the minion's cache. */
  readonly plan: Planner<Arguments<P>>;
  /** The plan for when something that the state watches or listens to has changed. */
  readonly react?: Planner<Arguments<P>>;
}

/** A state function. `args` holds `name`, and no argument that the declaration neither takes nor refuses. */
export interface DeclaredStateFunction extends Signature, StateTraits {
  /** Set when an `otherNamed` parameter takes the arguments that would otherwise be warned about as unknown. */
  readonly openEnded: boolean;
  readonly plan: Planner<Dict>;
  readonly react: Planner<Dict> | undefined;
}

export function defineState<const P extends Parameters>(declaration: StateDeclaration<P>): DeclaredStateFunction {
  let bind: Binder<Arguments<P>> | undefined;
  const bound =
    (planner: Planner<Arguments<P>>): Planner<Dict> =>
    (args, context) =>
      planner((bind ??= binderFor(declaration))([], args), context);
  return {
    ...declaration,
    openEnded: gathersNamed(declaration),
    plan: bound(declaration.plan),
    react: declaration.react && bound(declaration.react),
  };
}
