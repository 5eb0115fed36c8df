import type { ChangePlan, NeedsPlan, Resource } from '@brine/functions';

const NOUNS = { file: 'file', directory: 'folder', user: 'user', group: 'group' } as const;

/** `plan` itself, or what is left of it while something that it needs is `missing`. */
export function onceThere(missing: readonly Resource[], plan: ChangePlan): ChangePlan | NeedsPlan {
  if (missing.length === 0) return plan;
  const { kind, apply, ...pending } = plan;
  return needs(missing, pending);
}

export function needs(missing: readonly Resource[], pending: NeedsPlan['pending']): NeedsPlan {
  const comment = missing.map(({ kind, name }) => `The ${NOUNS[kind]} ${name} does not exist`).join('\n');
  return { kind: 'needs', missing, comment, pending };
}

/** The warning for a state that does nothing until something that it watches changes. */
export function onchangesAdvice(waiting: string, acting: string): string {
  const example = `${acting}: [{name: ...}, {onchanges: [{file: ...}]}]`;
  return `${waiting} with watch is clearer as ${acting} with onchanges (and watch_in as onchanges_in): ${example}`;
}
