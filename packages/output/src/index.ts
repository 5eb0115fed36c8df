export { formatOutput, OUTPUTTERS, type Outputter } from './format';
export { LiveProgress, type Progress, type Terminal } from './live-progress';
export { STATE_OUTPUTS, type OutputOptions, type StateOutput } from './options';
export { printable, printableLine } from './printable';
export { FLEET_OUTCOMES, groupFleet, newsOf } from './fleet/groups';
export type { FleetGroup, FleetOutcome, FleetState, MinionNews, StateVariant } from './fleet/groups';
export { formatFleet, formatGroups } from './fleet/write';
export { Page, type Color } from './page';
export { formatExplanations, type Explanation } from './explanations';
