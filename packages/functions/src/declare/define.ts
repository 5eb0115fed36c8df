import type { HostContext, PureContext } from './context';
import { functionsOf, type DeclaredFunction } from './function';

export type PureFunction = DeclaredFunction<PureContext>;
export type HostFunction = DeclaredFunction<HostContext>;

/** Declares a function that grains, pillar, settings and the file roots can answer. */
export const definePure = functionsOf<PureContext>();

/** Declares a function that looks at its host or changes it. A state template's call of one goes to the minion. */
export const defineHost = functionsOf<HostContext>();
