import type { TreeSettings } from '@brine/config';
import type { Dict, PillarRequest } from '@brine/core';
import { pillarSettings } from './steering';

/** Whether `request` gives the pillar that the minion is targeted by, and not that of another environment. */
export function isOwnPillar(request: PillarRequest, minionOpts: Dict, settings: TreeSettings): boolean {
  return pillarSettings(settings, minionOpts, request).pillarenv === pillarSettings(settings, minionOpts, {}).pillarenv;
}
