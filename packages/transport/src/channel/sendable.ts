import { decode, describeError, encode, type FunctionReturn, type StateResult } from '@brine/core';
import { KIB, MAX_MESSAGE_BYTES } from './message';

const MAX_RETURN_BYTES = MAX_MESSAGE_BYTES - 64 * KIB;

/** Why a gate between a minion and the operator would refuse `data`, if one would. */
export function objectionToSending(data: FunctionReturn | StateResult[]): string | undefined {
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
