import type { Call, Dict, FunctionReturn } from '@brine/core';
import { pureFunctions, Registry, returnOf, type DeclaredFunction } from '@brine/functions';
import { hostFunctions, stateFunctions } from '@brine/modules';
import { Renderer } from '@brine/render';
import { contextForJob, type Job, type MinionContext, type Toolbox } from './context';
import { minionFunctions } from './functions';
import type { Minion } from './minion';

/** Runs a job's functions on one minion. */
export class Performer {
  readonly #minion: Minion;
  readonly #toolbox: Toolbox = {
    functions: new Registry<DeclaredFunction<MinionContext>>([...pureFunctions, ...hostFunctions, ...minionFunctions]),
    states: new Registry(stateFunctions),
    renderer: new Renderer(),
  };

  constructor(minion: Minion) {
    this.#minion = minion;
  }

  /** Never rejects. Several calls run in turn, and give a mapping from each function to its value. */
  async perform(calls: readonly Call[], job: Job): Promise<FunctionReturn> {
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
