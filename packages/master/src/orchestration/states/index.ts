import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import type { MasterClient } from '../master-client';
import { saltFunction } from './function';
import { masterFunctions, saltCallOnMaster, saltWaitForEvent } from './on-master';
import { saltState } from './state';

export interface OrchestrationTools {
  readonly states: readonly DeclaredStateFunction[];
  readonly functions: readonly HostFunction[];
}

/** What one orchestration has beyond a masterless minion. */
export function orchestrationTools(master: MasterClient): OrchestrationTools {
  const unsettled = new Set<string>();
  return {
    states: [
      saltState(master, unsettled),
      saltFunction(master, unsettled),
      saltCallOnMaster('runner', master),
      saltCallOnMaster('wheel', master),
      saltWaitForEvent(master),
    ],
    functions: masterFunctions(master),
  };
}
