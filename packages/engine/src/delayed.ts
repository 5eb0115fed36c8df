import { DELAYED_ARGUMENT, delayedCallsOf, describeError, dict } from '@brine/core';
import type { DeclaredState, DelayedCall } from '@brine/core';
import { unchanged, withRemark, type Ending } from './ending';

export function isCaller({ args }: DeclaredState): boolean {
  return args.has(DELAYED_ARGUMENT) && delayedCallsOf({ args }).length > 0;
}

/** Why a caller that ended thus renders nothing, if it does not. */
function reasonNotToRender({ succeeds, heldBy, isWaiting }: Ending): string | undefined {
  if (heldBy ?? isWaiting) return 'it was not run';
  return succeeds === false ? 'it did not succeed' : undefined;
}

export function goesOnToRender(ending: Ending): boolean {
  return reasonNotToRender(ending) === undefined;
}

/** A caller's ending, which says so if nothing follows from it. */
export function toldAsCaller(state: DeclaredState, ending: Ending): Ending {
  const reason = reasonNotToRender(ending);
  if (reason === undefined) return ending;
  const names = delayedCallsOf(state).flatMap((call) => (call ? `${call.kind} '${call.name}'` : []));
  return withRemark(
    ending,
    `Its delayed ${names.join(' and ')} ${names.length > 1 ? 'were' : 'was'} not rendered, since ${reason}`,
  );
}

/** What stands in the return for a render that gave no states. */
export function standInFor(call: DelayedCall | undefined, caller: DeclaredState): DeclaredState {
  const { sls, saltenv, place } = caller;
  const name = call?.name ?? caller.id;
  return { module: 'delayed', fun: call?.kind ?? 'render', id: name, name, sls, saltenv, place, args: dict() };
}

export function failedRender(error: unknown): Ending {
  return unchanged(false, `The delayed render failed: ${describeError(error)}`);
}

export function unknownRender({ id }: DeclaredState): Ending {
  const comment = `Not rendered: what it holds depends on the return of '${id}', which a dry run cannot know`;
  return { succeeds: null, comment, changes: dict(), isPending: true };
}

/** A caller and its delayed states as requisites see them: as one state. */
export function joined(caller: Ending, delayed: Ending): Ending {
  const results = [caller.succeeds, delayed.succeeds];
  return {
    ...caller,
    succeeds: results.includes(false) ? false : results.includes(null) ? null : true,
    changes: caller.changes.size > 0 ? caller.changes : delayed.changes,
  };
}
