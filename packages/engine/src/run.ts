import { itemAt, statesIn } from '@brine/catalog';
import type { Awaitable, Catalog, CatalogState, DeclaredState, Reference } from '@brine/core';
import { flag } from '@brine/functions';
import type { Occasion } from './attempt';
import { isEnding, resultOf, unchanged, withRemark, type Ending } from './ending';
import { Journal } from './journal';
import type { RunOptions, RunReport } from './options';
import { Pacer } from './pacer';
import { Performer } from './performer';
import { Requisites } from './requisites';
import type { Entry } from './result';
import type { Task } from './task';
import { CLEARED, type Clearance } from './verdict';

/** Runs a catalog's states in order, and then its listeners. A state's fault is in its result, and is never thrown. */
export async function runCatalog(catalog: Catalog, options: RunOptions): Promise<RunReport> {
  const journal = new Journal(options, catalog.warnings);
  const succeeded = await new Run(catalog, options, journal).toTheEnd();
  await journal.flush();
  return { results: journal.results, succeeded, warnings: journal.warnings };
}

/** One state's turn: its own, or a listener's at the end, which has no index because nothing can depend on it. */
interface Turn {
  readonly state: CatalogState;
  readonly index: number | undefined;
  readonly verdict: Clearance | Ending;
}

class Run {
  readonly #catalog: Catalog;
  readonly #options: RunOptions;
  readonly #journal: Journal;
  readonly #performer: Performer;
  readonly #pacer = new Pacer();
  readonly #requisites: Requisites;
  readonly #inParallel = new Map<number, Promise<void>>();
  readonly #failed = new Set<number | undefined>();
  /** The targets of the handlers with `onfail_stop: False` that succeeded. */
  readonly #excused: Reference[] = [];
  #hasFailedHard = false;

  constructor(catalog: Catalog, options: RunOptions, journal: Journal) {
    this.#catalog = catalog;
    this.#options = options;
    this.#journal = journal;
    this.#performer = new Performer(catalog, options, journal);
    this.#requisites = new Requisites(catalog);
  }

  /** Resolves to whether the run succeeded. */
  async toTheEnd(): Promise<boolean> {
    await this.#runStates();
    // As in Salt, `failhard` does not cancel the reactions to changes that were already made.
    this.#hasFailedHard = false;
    await this.#runListeners();
    for (const state of statesIn(this.#catalog.groups, this.#excused)) this.#failed.delete(state);
    return this.#failed.size === 0 && !this.#options.context.signal.aborted;
  }

  async #runStates(): Promise<void> {
    for (const [index, state] of this.#catalog.states.entries()) {
      if (state.onlyProbed) continue;
      if (this.#pacer.isDue()) await this.#pacer.yield();
      if (this.#inParallel.size > 0) await this.#waitForTargets(state);
      if (state.requisites?.has('prereq')) await this.#probeTargets(state);
      if (this.#mustStop()) break;
      await this.#take({ state, index, verdict: this.#requisites.judge(state) });
    }
    await Promise.all(this.#inParallel.values());
  }

  async #runListeners(): Promise<void> {
    const { states } = this.#catalog;
    for (const index of this.#requisites.triggeredListeners()) {
      if (this.#pacer.isDue()) await this.#pacer.yield();
      if (this.#mustStop()) break;
      await this.#take({ state: itemAt(states, index), index: undefined, verdict: CLEARED });
    }
    for (const state of states) {
      if (!state.unheard || state.onlyProbed) continue;
      const entry = this.#journal.open({ ...state, id: `listener_${state.id}`, fun: 'listen' });
      this.#journal.close(entry, unchanged(false, state.unheard.join('\n')));
      this.#failed.add(undefined);
    }
  }

  #mustStop(): boolean {
    return this.#hasFailedHard || this.#options.context.signal.aborted;
  }

  async #take(turn: Turn): Promise<void> {
    const { state, index, verdict } = turn;
    const entry =
      index === undefined ? this.#journal.open(asListener(state)) : this.#journal.open(state, state.warnings);
    const task = this.#performer.prepare(state, entry.warnings);
    if (isEnding(task)) return this.#end(turn, entry, isEnding(verdict) ? verdict : task, undefined);
    this.#journal.advise(entry, task.declaration.advice);
    if (isEnding(verdict)) return this.#end(turn, entry, verdict, task);

    const ended = this.#performer
      .perform(task, index === undefined ? 'listen' : occasionOf(verdict), verdict)
      .then((ending) => this.#end(turn, entry, ending, task));
    // Each prediction builds on those before it, so a dry run takes one state at a time.
    if (!task.globals.parallel || index === undefined || this.#options.dryRun) return ended;
    this.#inParallel.set(index, ended);
  }

  #end({ state, index }: Turn, entry: Entry, ending: Ending, task: Task | undefined): Awaitable<void> {
    const hasFailed = resultOf(ending) === false;
    const endsRun = hasFailed && !this.#options.dryRun && (failhardOf(state) ?? this.#options.failhard);
    if (endsRun) this.#hasFailedHard = true;
    if (hasFailed) this.#failed.add(index);
    if (index !== undefined) {
      this.#requisites.endings.record(index, ending);
      this.#inParallel.delete(index);
      if (task?.globals.onfail_stop === false && !hasFailed && ending.heldBy !== 'trigger') {
        for (const target of state.requisites?.get('onfail') ?? []) this.#excused.push(target);
      }
    }
    const told = endsRun ? withRemark(ending, 'Because of failhard, the remaining states were not run') : ending;
    return this.#performer.report(entry, told, task);
  }

  async #waitForTargets(state: CatalogState): Promise<void> {
    for (const index of this.#requisites.unfinishedTargets(state)) await this.#inParallel.get(index);
  }

  async #probeTargets(asking: CatalogState): Promise<void> {
    for (const index of this.#requisites.unprobedTargets(asking)) {
      const state = itemAt(this.#catalog.states, index);
      if (this.#pacer.isDue()) await this.#pacer.yield();
      await this.#waitForTargets(state);
      if (this.#mustStop()) return;
      this.#requisites.probes.record(index, await this.#probe(state));
    }
  }

  async #probe(state: CatalogState): Promise<Ending> {
    const verdict = this.#requisites.judgeForProbe(state);
    if (isEnding(verdict)) return verdict;
    const task = this.#performer.prepare(state, new Set());
    if (isEnding(task)) return task;
    return this.#performer.probe(task, occasionOf(verdict));
  }
}

function occasionOf({ isTriggered }: Clearance): Occasion {
  return isTriggered ? 'watch' : 'plain';
}

function asListener(state: DeclaredState): DeclaredState {
  return { ...state, id: `listener_${state.id}`, fun: 'mod_watch' };
}

/** Read from the state itself, because it also holds for one whose other arguments are at fault. */
function failhardOf({ args }: DeclaredState): boolean | undefined {
  return flag.read(args.get('failhard') ?? null);
}
