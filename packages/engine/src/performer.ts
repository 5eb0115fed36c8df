import { describeError, dict, str, type Awaitable, type Catalog, type CatalogState, type Dict } from '@brine/core';
import type { DelayedCall, StateResult, Value } from '@brine/core';
import { attempt, failureOf, type Mode, type Occasion } from './attempt';
import type { Course } from './course';
import { failedRender } from './delayed';
import { withRemark, type Ending } from './ending';
import type { FinishedFiles } from './finished-files';
import type { Journal } from './journal';
import { PROBE } from './modes';
import type { DelayedScope, Reloadable, RunOptions } from './options';
import type { Entry } from './result';
import { withRetries } from './retry';
import { Surroundings } from './surroundings';
import { prepareTask, type Task } from './task';
import type { Clearance } from './verdict';

/** Takes one state from its arguments to its result, once its requisites have had their say. */
export class Performer {
  readonly #options: RunOptions;
  readonly #journal: Journal;
  readonly #mode: Mode;
  readonly #around: Surroundings;

  constructor(catalog: Catalog, options: RunOptions, { journal, mode, observations, forecast }: Course) {
    this.#around = new Surroundings(options.context, catalog, observations, forecast.paths);
    this.#options = options;
    this.#journal = journal;
    this.#mode = mode;
  }

  /** The state's task, or the failure of one that cannot run as it is written. */
  prepare(state: CatalogState, warnings: Set<string>): Task | Ending {
    try {
      return prepareTask(state, this.#options.states, warnings);
    } catch (error) {
      return failureOf(error, this.#options.context.log);
    }
  }

  /** What the state would do, for a `prereq`. The plan is thrown away. */
  probe(task: Task, occasion: Occasion): Promise<Ending> {
    return attempt(task, occasion, PROBE, this.#around);
  }

  async perform(task: Task, occasion: Occasion, { onlyIf }: Clearance): Promise<Ending> {
    const { context, dryRun } = this.#options;
    const once = (): Promise<Ending> => attempt(task, occasion, this.#mode, this.#around);
    let ending = await (task.retry && !dryRun ? withRetries(once, task.retry, context.signal) : once());
    for (const what of dryRun ? [] : reloadsDue(task, ending)) {
      try {
        await this.#options.reload(what);
      } catch (error) {
        ending = withRemark({ ...ending, succeeds: false }, `reload_${what} failed: ${describeError(error)}`);
      }
    }
    if (onlyIf === undefined || !ending.isPending) return ending;
    return withRemark({ ...ending, succeeds: null }, `This happens only if ${onlyIf}`);
  }

  /** Records the result, and sends it as an event where the state asks for that. */
  report(entry: Entry, ending: Ending, task: Task | undefined): Awaitable<StateResult> {
    const result = this.#journal.close(entry, ending);
    const tag = task?.globals.fire_event ?? false;
    // A reactor may act on an event, so a dry run sends none.
    if (tag === false || this.#options.dryRun) return result;
    return this.#fire(tag === true ? str(entry.state.name) : tag, dict({ ret: result.fields })).then(() => result);
  }

  /** Calls back for the `entry`th render of a caller that has ended. Gives the failure of one that brings no catalog. */
  async render(
    caller: StateResult,
    entry: number,
    call: DelayedCall | undefined,
    finished: FinishedFiles,
  ): Promise<DelayedScope | Ending> {
    if (call?.number === undefined) return failedRender('only the compiler can add a delayed render to a state');
    const callback = { caller: caller.key, entry, call: call.number, prevRet: caller.fields };
    try {
      return await this.#options.renderDelayed({
        ...callback,
        findFinished: (saltenv, sls) => finished.find(saltenv, sls),
        onHost: (hostCall) => this.#onHost(hostCall),
      });
    } catch (error) {
      return failedRender(error);
    }
  }

  async #onHost(call: () => Awaitable<Value>): Promise<Value> {
    await this.#journal.flush();
    try {
      return await call();
    } finally {
      this.#around.observations.forget();
    }
  }

  async #fire(tag: string, data: Dict): Promise<void> {
    try {
      await this.#options.fireEvent(tag, data);
    } catch (error) {
      this.#options.context.log.warn(`Could not send the event '${tag}': ${describeError(error)}`);
    }
  }
}

function reloadsDue({ globals }: Task, { changes }: Ending): Reloadable[] {
  const due: Reloadable[] = [];
  if (globals.reload_grains) due.push('grains');
  if (globals.reload_pillar) due.push('pillar');
  if (globals.force_reload_modules || (globals.reload_modules && changes.size > 0)) due.push('modules');
  return due;
}
