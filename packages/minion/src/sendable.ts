import { decode, describeError, encode, type FunctionReturn, type StateResult } from '@brine/core';
import { KIB, MAX_MESSAGE_BYTES } from '@brine/transport';

const MAX_RETURN_BYTES = MAX_MESSAGE_BYTES - 64 * KIB;

/** Why the master would refuse `data`, if it would. A refused return would be sent again for ever. */
function objectionTo(data: FunctionReturn | StateResult[]): string | undefined {
  try {
    // A return is nested this much deeper in the journal and on its way to the operator.
    const bytes = encode([[[[[[data]]]]]]);
    if (bytes.length > MAX_RETURN_BYTES) return `it takes ${bytes.length} bytes, and the limit is ${MAX_RETURN_BYTES}`;
    decode(bytes);
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}

export function sendable(result: FunctionReturn): FunctionReturn {
  const objection = objectionTo(result);
  if (objection === undefined) return result;
  const value = `ERROR: the job ran and ended with the code ${result.retcode}, but its return cannot be sent: ${objection}`;
  return { value, retcode: result.retcode || 1, isError: true };
}

export function areSendable(results: StateResult[]): boolean {
  return objectionTo(results) === undefined;
}
