import { findPillarScript, stateFileRoots } from '@brine/compiler';
import type { MasterSettings } from '@brine/config';
import { describeError } from '@brine/core';

/** A sentence on each of the site's own external pillars that has no script, as one that is still Python has not. */
export function pillarFaults(settings: MasterSettings): string[] {
  const roots = stateFileRoots(settings);
  return settings.ext_pillar.flatMap(({ kind, name }) => {
    try {
      if (kind === 'script') findPillarScript(name, roots);
      return [];
    } catch (error) {
      // What git holds is not known before a fetch.
      const unless = settings.git?.gitfs.length ? ', unless a gitfs remote has its script' : '';
      return [`the ext_pillar '${name}' would fail every state run${unless}: ${describeError(error)}`];
    }
  });
}
