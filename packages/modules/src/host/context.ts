import type { HostContext, PlanContext } from '@brine/functions';

/** A state's context, or a function's, which is part of no run. */
export type AnyContext = HostContext & Partial<Pick<PlanContext, 'observations' | 'declared' | 'foresight'>>;
