import type { ChangePlan, NeedsPlan, Resource } from '@brine/functions';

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
