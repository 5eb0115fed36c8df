import type { Dict, Secrets, SentEvent } from '@brine/core';
import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import type { MineQuery } from '@brine/target';

/** What a masterless run has beyond the usual when it is an orchestration, and so runs beside the master. */
export interface OnMaster {
  readonly states: readonly DeclaredStateFunction[];
  readonly functions: readonly HostFunction[];
  /** The git commits that its job is held to. */
  readonly snapshot?: string | undefined;
  readonly master: {
    readonly secrets: Secrets;
    readMine(query: MineQuery): Promise<Dict>;
    sendEvent(event: SentEvent): Promise<void>;
  };
}
