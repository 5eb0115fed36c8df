import type { FunctionReturn, StateResult } from '@brine/core';
import { objectionToSending } from '@brine/transport';

/** A return that the master refused would be sent again for ever. */
export function sendable(result: FunctionReturn): FunctionReturn {
  const objection = objectionToSending(result);
  if (objection === undefined) return result;
  const value = `ERROR: the job ran and ended with the code ${result.retcode}, but its return cannot be sent: ${objection}`;
  return { value, retcode: result.retcode || 1, isError: true };
}

export function areSendable(results: StateResult[]): boolean {
  return objectionToSending(results) === undefined;
}
