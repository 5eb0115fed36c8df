import { assertDecodable, BrineError, describeError, encode, encodedOnce } from '@brine/core';
import type { FunctionReturn, StateResult, Value } from '@brine/core';
import { KIB, MAX_MESSAGE_BYTES } from './message';

const MAX_RETURN_BYTES = MAX_MESSAGE_BYTES - 64 * KIB;
/** A return is nested this deep in the journal and on its way to the operator. */
const NESTING = 7;

/** The return, encoded once for all that it goes into. Throws if a gate on its way to the operator would refuse it. */
export function returnToSend(result: FunctionReturn): FunctionReturn {
  return checked(encodedOnce(result), [result.value], NESTING);
}

/** The same for the results of states. */
export function resultsToSend(results: readonly StateResult[]): StateResult[] {
  const values = results.map(({ fields }) => fields);
  return checked(results.map(encodedOnce), values, NESTING + 1);
}

/** Why a gate between a minion and the operator would refuse `data`, if one would. */
export function objectionToSending(data: FunctionReturn | StateResult[]): string | undefined {
  try {
    if (Array.isArray(data)) resultsToSend(data);
    else returnToSend(data);
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}

function checked<Data>(data: Data, values: readonly Value[], nesting: number): Data {
  const bytes = encode(data);
  if (bytes.length > MAX_RETURN_BYTES) {
    throw new BrineError(`it takes ${bytes.length} bytes, and the limit is ${MAX_RETURN_BYTES}`);
  }
  assertDecodable(bytes, values, nesting);
  return data;
}
