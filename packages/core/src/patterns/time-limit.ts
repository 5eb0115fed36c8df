import { createContext, Script, type Context } from 'node:vm';
import { errorCode } from '../errors';

/** Costs a millisecond to make, and holds nothing between calls. */
let stage: { readonly script: Script; readonly context: Context } | undefined;

/** Runs work that never pauses, and says whether it ended in time. Only `vm` can interrupt it, for 0.1 ms a call. */
export function endsWithin(seconds: number, work: () => void): boolean {
  const { script, context } = (stage ??= { script: new Script('work()'), context: createContext() });
  context.work = work;
  try {
    script.runInContext(context, { timeout: seconds * 1000 });
    return true;
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    context.work = undefined;
  }
}
