import type { DeclaredState } from '@brine/core';

/** A state as a requisite would name it, and where it stands: `'file: motd' (base/init.sls:12)`. */
export function describeState({ module, id, place }: DeclaredState): string {
  return `'${module}: ${id}' (${place.file}:${place.line})`;
}
