import type { HostContext, PureContext } from './context';
import { functionsOf, type DeclaredFunction } from './function';

export type PureFunction = DeclaredFunction<PureContext>;
export type HostFunction = DeclaredFunction<HostContext>;

/** Declares a function that grains, pillar, settings and the file roots can answer. */
export const definePure = functionsOf<PureContext>({ onlyLooks: true });

/** Declares a function that may change its host. A state template's call of one goes to the minion. */
export const defineHost = functionsOf<HostContext>();

/** Declares a host function that only looks, which a state may therefore call while it plans. */
export const defineQuery = functionsOf<HostContext>({ onlyLooks: true });
