import { describeError, type FunctionReturn, type StateResult } from '@brine/core';
import { resultsToSend, returnToSend } from '@brine/transport';

/** A return that the master refused would be sent again for ever. */
export function sendable(result: FunctionReturn): FunctionReturn {
  try {
    return returnToSend(result);
  } catch (error) {
    const value = `ERROR: the job ran and ended with the code ${result.retcode}, but its return cannot be sent: ${describeError(error)}`;
    return { value, retcode: result.retcode || 1, isError: true };
  }
}

/** Undefined for results that cannot be sent. The job's return then says why. */
export function sendableResults(results: StateResult[]): StateResult[] | undefined {
  try {
    return resultsToSend(results);
  } catch {
    return undefined;
  }
}
