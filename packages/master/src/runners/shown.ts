import { Redactor, Secrets, type Dict } from '@brine/core';
import type { RunnerExtras } from './context';

/** `data` as a runner may give it out: without its secrets, unless the caller hides them itself. */
export function shown(data: Dict, secrets: string[], { takeSecrets }: RunnerExtras): Dict {
  takeSecrets?.(secrets);
  return takeSecrets ? data : new Redactor(new Secrets(secrets)).value(data);
}
