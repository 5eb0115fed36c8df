import type { Call, Dict, Ending, FunctionReturn } from '@brine/core';
import { Registry, returnOf } from '@brine/functions';
import { stateFunctions } from '@brine/modules';
import { Renderer } from '@brine/render';
import { builtInFunctions } from './built-ins';
import { contextForJob, type Job, type Toolbox } from './context';
import type { Minion } from './minion';
import { outcomeOfAbort, RunningJobs } from './running-jobs';

export type Performance = Ending & { readonly result: FunctionReturn };

/** Runs a job's functions on one minion. */
export class Performer {
  readonly #minion: Minion;
  readonly #toolbox: Toolbox;

  constructor(minion: Minion) {
    this.#minion = minion;
    this.#toolbox = {
      functions: new Registry(builtInFunctions),
      states: new Registry(stateFunctions),
      renderer: new Renderer(),
      runningJobs: new RunningJobs(minion.settings.cachedir, minion.log),
    };
  }

  /** Never rejects. A job that was stopped has that outcome, and the result that its function gave all the same. */
  perform(calls: readonly Call[], job: Job): Promise<Performance> {
    return this.#toolbox.runningJobs.track(job.jid, calls, job.signal, async (signal) => {
      const result = await this.#callInTurn(calls, { ...job, signal });
      return signal.aborted ? { ...outcomeOfAbort(signal), result } : { outcome: 'returned', result };
    });
  }

  /** Several calls give a mapping from each function to its value. */
  async #callInTurn(calls: readonly Call[], job: Job): Promise<FunctionReturn> {
    const values: Dict = new Map();
    let retcode = 0;
    for (const call of calls) {
      const result = await returnOf(() => {
        job.signal.throwIfAborted();
        return this.#toolbox.functions.get(call.fun).invoke(call, contextForJob(this.#minion, this.#toolbox, job));
      });
      if (calls.length === 1) return result;
      values.set(call.fun, result.value);
      retcode ||= result.retcode;
    }
    return { value: values, retcode };
  }
}
