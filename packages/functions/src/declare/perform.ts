import { describeError, isDict, type Awaitable, type FunctionReturn, type Value } from '@brine/core';
import { Returned } from './function';
import { UnknownFunctionError } from './registry';

export const UNKNOWN_FUNCTION_RETCODE = 255;

/** Runs a function for an operator, who gets whatever happens as a return. */
export async function returnOf(invoke: () => Awaitable<Value | Returned>): Promise<FunctionReturn> {
  try {
    const result = await invoke();
    if (result instanceof Returned) {
      const { value, retcode, outputter, plan, outline } = result;
      return { value, retcode, outputter, plan, outline };
    }
    const saysItFailed = isDict(result) && (result.get('result') === false || result.get('success') === false);
    return { value: result, retcode: saysItFailed ? 1 : 0 };
  } catch (error) {
    if (error instanceof UnknownFunctionError) {
      return { value: error.message, retcode: UNKNOWN_FUNCTION_RETCODE, isError: true };
    }
    return { value: `ERROR: ${describeError(error)}`, retcode: 1, isError: true };
  }
}
