import type { Awaitable, Catalog, DelayedRequest, Dict, FinishedSls, StateResult, Value } from '@brine/core';
import type { Alteration, DeclaredStateFunction, DirectCaller, HostContext, Manner, Registry } from '@brine/functions';
import type { Outliner } from './outliner';

export type Reloadable = 'modules' | 'grains' | 'pillar';

export interface RunContext extends HostContext {
  readonly functions: DirectCaller<Manner>;
}

/** What differs between a catalog and each delayed one that it brings. */
export interface RunScope {
  /** What `reload` changes in its grains and pillar reaches the states that follow. */
  readonly context: RunContext;
  readonly reload: (what: Reloadable) => Awaitable<void>;
  /** Rejects when the render fails. */
  readonly renderDelayed: (callback: DelayedCallback) => Promise<DelayedScope>;
}

export interface DelayedCallback extends Pick<DelayedRequest, 'caller' | 'entry' | 'call' | 'prevRet'> {
  /** Describes an SLS whose states the run has finished, so that the render need not include it again. */
  readonly findFinished: (saltenv: string, sls: string) => FinishedSls | undefined;
  /** Makes one of the render's host calls, which may change the host as a state may. */
  readonly onHost: (call: () => Awaitable<Value>) => Promise<Value>;
}

export interface DelayedScope extends RunScope {
  readonly catalog: Catalog;
}

export interface RunOptions extends RunScope {
  readonly states: Registry<DeclaredStateFunction>;
  readonly dryRun: boolean;
  /** Whether a failure ends the run, for states with no `failhard` of their own. */
  readonly failhard: boolean;
  /** Gets each result once, soon after its state ends. No state changes the host until all before it are taken. */
  readonly onResults: (batch: StateResult[]) => Awaitable<void>;
  /** Hears what a dry run expects to become of each path. */
  readonly onAlteration?: ((alteration: Alteration) => void) | undefined;
  readonly outliner?: Outliner | undefined;
  /** `tag` is the text of `fire_event` or the state's name, which follows `salt/state_result/JID/MINION/`. */
  readonly fireEvent: (tag: string, data: Dict) => Awaitable<void>;
}

export interface RunReport {
  /** In the order in which the states started. */
  readonly results: StateResult[];
  readonly succeeded: boolean;
  /** What concerns the whole run. Each is also among the `warnings` of the first state that it concerns. */
  readonly warnings: string[];
}
