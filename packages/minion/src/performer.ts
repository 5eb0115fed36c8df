import { Redactor, type Call, type Dict, type Ending, type FunctionReturn } from '@brine/core';
import { Registry, returnOf, text } from '@brine/functions';
import { stateFunctions } from '@brine/modules';
import { Renderer } from '@brine/render';
import { builtInFunctions } from './built-ins';
import { contextForJob, type Job, type Toolbox } from './context';
import { JobOutlet } from './job-outlet';
import type { Minion, MinionSetup } from './minion';
import { outcomeOfAbort, RunningJobs } from './running-jobs';
import { Toolboxes } from './site/toolboxes';

export type Performance = Ending & { readonly result: FunctionReturn };

/** Runs a job's functions on one minion. */
export class Performer {
  readonly #minion: Minion;
  readonly #toolbox: Toolbox;
  readonly #toolboxes: Toolboxes;

  constructor(minion: Minion, onMaster?: MinionSetup['onMaster']) {
    this.#minion = minion;
    this.#toolbox = {
      functions: new Registry([...builtInFunctions, ...(onMaster?.functions ?? [])]),
      states: new Registry([...stateFunctions, ...(onMaster?.states ?? [])]),
      renderer: new Renderer(),
      runningJobs: new RunningJobs(minion.settings.cachedir, minion.log),
      siteFaults: [],
      inEnvironment: (saltenv, job) => this.#toolboxFor(saltenv, job),
    };
    this.#toolboxes = new Toolboxes(this.#toolbox, minion);
  }

  /** Never rejects. A job that was stopped has that outcome, and the result that its function gave all the same. */
  perform(calls: readonly Call[], job: Job): Promise<Performance> {
    const { during } = this.#minion.upstream;
    return during ? during(job.jid, () => this.#track(calls, job)) : this.#track(calls, job);
  }

  #track(calls: readonly Call[], job: Job): Promise<Performance> {
    const { secrets } = this.#minion.upstream;
    const outlet = new JobOutlet(secrets, job);
    return this.#toolbox.runningJobs.track(job.jid, new Redactor(secrets).calls(calls), job.signal, async (signal) => {
      const result = await this.#callInTurn(calls, { ...job, signal, onResults: outlet.onResults }, outlet);
      outlet.reveal(result, calls);
      return signal.aborted ? { ...outcomeOfAbort(signal), result } : { outcome: 'returned', result };
    });
  }

  /** Several calls give a mapping from each function to its value. */
  async #callInTurn(calls: readonly Call[], job: Job, outlet: JobOutlet): Promise<FunctionReturn> {
    const values: Dict = new Map();
    let retcode = 0;
    for (const call of calls) {
      const real = await returnOf(async () => {
        const toolbox = await this.#toolboxFor(text.read(call.kwargs.get('saltenv') ?? null), job);
        job.signal.throwIfAborted();
        return toolbox.functions.get(call.fun).invoke(call, contextForJob(this.#minion, toolbox, job));
      });
      const result = outlet.pass(call, real);
      if (calls.length === 1) return result;
      values.set(call.fun, result.value);
      retcode ||= result.retcode;
    }
    return { value: values, retcode };
  }

  /** Brings in any edit to the site's own grains, modules and states. */
  async #toolboxFor(saltenv: string | undefined, { jid, signal }: Job): Promise<Toolbox> {
    const site = await this.#minion.upstream.site(signal, jid, saltenv);
    if (await this.#minion.adoptSiteGrains(site, signal)) await this.#minion.announce(signal);
    return this.#toolboxes.for(site, saltenv);
  }
}
