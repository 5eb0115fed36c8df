import { describeError } from '@brine/core';
import type { ChangePlan, NeedsPlan, Plan, Resource } from '@brine/functions';

const ABSENCES: Record<Resource['kind'], (name: string) => string> = {
  file: (name) => `The file ${name} does not exist`,
  directory: (name) => `The folder ${name} does not exist`,
  path: (name) => `The path ${name} does not exist`,
  user: (name) => `The user ${name} does not exist`,
  group: (name) => `The group ${name} does not exist`,
  program: (name) => `The program ${name} is not installed`,
  package: (name) => `No repository has the package ${name}`,
  alternative: (name) => `The alternative ${name} is not registered`,
  service: (name) => `The named service ${name} is not available`,
  'kernel module': (name) => `Kernel module ${name} is unavailable`,
  chain: (name) => `There is no chain ${name}`,
  'IP set': (name) => `There is no IP set ${name}`,
  'scheduled job': (name) => `Job ${name} is not in the schedule`,
  grain: (name) => `Grain ${name} does not exist`,
};

/** `plan` itself, or what is left of it while something that it needs is `missing`. */
export function onceThere(missing: readonly Resource[], plan: ChangePlan): ChangePlan | NeedsPlan {
  if (missing.length === 0) return plan;
  const { kind, apply, ...pending } = plan;
  return needs(missing, pending);
}

export function needs(missing: readonly Resource[], pending: NeedsPlan['pending']): NeedsPlan {
  return { kind: 'needs', missing, comment: describeAbsences(missing), pending };
}

export function describeAbsences(missing: readonly Resource[]): string {
  return missing.map(({ kind, name }) => ABSENCES[kind](name)).join('\n');
}

/** The warning for a state that does nothing until something that it watches changes. */
export function onchangesAdvice(waiting: string, acting: string): string {
  const example = `${acting}: [{name: ...}, {onchanges: [{file: ...}]}]`;
  return `${waiting} with watch is clearer as ${acting} with onchanges (and watch_in as onchanges_in): ${example}`;
}

/** Two plans as one, which applies them in turn and reports the changes of both. */
export function andAlso(first: Plan, second: Plan): Plan {
  if (first.kind === 'cannot' || second.kind === 'right') return first;
  if (second.kind === 'cannot' || first.kind === 'right') return second;
  const [one, other] = [predictionOf(first), predictionOf(second)];
  const both = {
    ...(other.expected === false ? other : one),
    changes: new Map([...one.changes, ...other.changes]),
    creates: [...(one.creates ?? []), ...(other.creates ?? [])],
  };
  if (first.kind === 'needs' || second.kind === 'needs')
    return needs(
      [first, second].flatMap((plan) => (plan.kind === 'needs' ? plan.missing : [])),
      both,
    );
  return {
    ...both,
    kind: 'change',
    async apply(functions) {
      const done = await first.apply(functions);
      if (!done.result) return done;
      try {
        const { result, comment, changes } = await second.apply(functions);
        return { result, comment: result ? done.comment : comment, changes: new Map([...done.changes, ...changes]) };
      } catch (error) {
        return { result: false, comment: describeError(error), changes: done.changes };
      }
    },
  };
}

function predictionOf(plan: ChangePlan | NeedsPlan): NeedsPlan['pending'] {
  return plan.kind === 'needs' ? plan.pending : plan;
}
