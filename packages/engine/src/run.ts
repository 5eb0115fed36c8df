import { itemAt, statesIn } from '@brine/catalog';
import { andThen, delayedCallsOf, type Awaitable, type Catalog, type CatalogState } from '@brine/core';
import type { DeclaredState, Reference, StateResult } from '@brine/core';
import { flag } from '@brine/functions';
import type { Occasion } from './attempt';
import { Course } from './course';
import { goesOnToRender, isCaller, joined, standInFor, toldAsCaller, unknownRender } from './delayed';
import { isEnding, resultOf, unchanged, withRemark, type Ending } from './ending';
import { FinishedFiles } from './finished-files';
import { asListener, type Journal } from './journal';
import type { DelayedScope, RunOptions, RunReport } from './options';
import type { Turns } from './outliner';
import type { Pacer } from './pacer';
import { Performer } from './performer';
import { Requisites } from './requisites';
import type { Entry } from './result';
import type { Task } from './task';
import { CLEARED, type Clearance } from './verdict';

/** Runs a catalog's states in order, and then its listeners. A state's fault is in its result, and is never thrown. */
export async function runCatalog(catalog: Catalog, options: RunOptions): Promise<RunReport> {
  const course = new Course(catalog, options);
  const { journal } = course;
  const { succeeded } = await new Run(catalog, options, course).toTheEnd();
  await journal.flush();
  return { results: journal.results, succeeded, warnings: journal.warnings };
}

/** One state's turn: its own, or a listener's at the end, which has no index because nothing can depend on it. */
interface Turn {
  readonly state: CatalogState;
  readonly index: number | undefined;
  readonly verdict: Clearance | Ending;
}

/** Where a delayed run stands: under which caller, inside which run. */
interface Nesting {
  readonly callerKey: string;
  readonly finished: FinishedFiles;
}

interface Summary {
  readonly succeeded: boolean;
  readonly hasFailedHard: boolean;
  /** All the run's states as one. */
  readonly ending: Ending;
}

/** One catalog's run: the job's own, or a delayed one inside it. */
class Run {
  readonly #catalog: Catalog;
  readonly #options: RunOptions;
  readonly #course: Course;
  readonly #journal: Journal;
  readonly #callerKey: string | undefined;
  readonly #finished: FinishedFiles;
  readonly #performer: Performer;
  readonly #pacer: Pacer;
  readonly #requisites: Requisites;
  readonly #turns: Turns = { own: [], reactions: [] };
  readonly #inParallel = new Map<number, Promise<void>>();
  readonly #failed = new Set<number | undefined>();
  /** The targets of the handlers with `onfail_stop: False` that succeeded. */
  readonly #excused: Reference[] = [];
  #hasFailedHard = false;
  #together = unchanged(true, '');

  constructor(catalog: Catalog, options: RunOptions, course: Course, nesting?: Nesting) {
    this.#catalog = catalog;
    this.#options = options;
    this.#course = course;
    this.#journal = course.journal;
    this.#pacer = course.pacer;
    this.#callerKey = nesting?.callerKey;
    this.#finished = new FinishedFiles(catalog, nesting?.finished);
    this.#performer = new Performer(catalog, options, course);
    this.#requisites = new Requisites(catalog);
  }

  async toTheEnd(): Promise<Summary> {
    this.#journal.warn(this.#catalog.warnings);
    this.#inherit();
    await this.#runStates();
    const hasFailedHard = this.#hasFailedHard;
    // As in Salt, `failhard` does not cancel the reactions to changes that were already made.
    this.#hasFailedHard = false;
    await this.#runListeners();
    this.#options.outliner?.link(this.#catalog, this.#turns);
    for (const state of statesIn(this.#catalog.groups, this.#excused)) this.#failed.delete(state);
    const succeeded = this.#failed.size === 0 && !this.#options.context.signal.aborted;
    // A failure that was excused, like one that a dry run only predicts, does not fail the run.
    const succeeds = succeeded && (this.#options.dryRun ? this.#together.succeeds : true);
    return { succeeded, hasFailedHard, ending: { ...this.#together, succeeds } };
  }

  #inherit(): void {
    for (const [index, state] of this.#catalog.states.entries()) {
      if (!state.isInherited) continue;
      const ending = this.#finished.inherited(state);
      this.#finished.record(state, ending);
      this.#requisites.endings.record(index, ending);
      this.#requisites.probes.record(index, unchanged(true, ''));
    }
  }

  async #runStates(): Promise<void> {
    for (const [index, state] of this.#catalog.states.entries()) {
      if (state.onlyProbed ?? state.isInherited) continue;
      if (this.#pacer.isDue()) await this.#pacer.yield();
      if (this.#inParallel.size > 0) await this.#waitForTargets(state);
      if (state.requisites?.has('prereq')) await this.#probeTargets(state);
      if (this.#mustStop()) break;
      this.#turns.own[index] = this.#journal.started;
      await this.#take({ state, index, verdict: this.#requisites.judge(state) });
    }
    await Promise.all(this.#inParallel.values());
  }

  async #runListeners(): Promise<void> {
    const { states } = this.#catalog;
    for (const index of this.#requisites.triggeredListeners()) {
      if (this.#pacer.isDue()) await this.#pacer.yield();
      if (this.#mustStop()) break;
      const state = itemAt(states, index);
      if (state.isInherited) continue;
      this.#turns.reactions[index] = this.#journal.started;
      await this.#take({ state, index: undefined, verdict: CLEARED });
    }
    for (const state of states) {
      if (!state.unheard || state.onlyProbed) continue;
      const entry = this.#journal.open({ ...state, id: `listener_${state.id}`, fun: 'listen' }, this.#callerKey);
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
      index === undefined
        ? this.#journal.open(asListener(state), this.#callerKey)
        : this.#journal.open(state, this.#callerKey, state.warnings);
    const task = this.#performer.prepare(state, entry.warnings);
    if (isEnding(task)) return this.#end(turn, entry, isEnding(verdict) ? verdict : task, undefined);
    this.#journal.advise(entry, task.declaration.advice);
    if (isEnding(verdict)) return this.#end(turn, entry, verdict, task);

    const ended = this.#performer
      .perform(task, index === undefined ? 'listen' : occasionOf(verdict), verdict)
      .then((ending) => this.#end(turn, entry, ending, task));
    // Each prediction builds on those before it, so a dry run takes one state at a time.
    if (!task.globals.parallel || index === undefined || this.#options.dryRun || isCaller(state)) return ended;
    this.#inParallel.set(index, ended);
  }

  #end(turn: Turn, entry: Entry, ending: Ending, task: Task | undefined): Awaitable<void> {
    const { state, index } = turn;
    const calls = index !== undefined && isCaller(state);
    const told = this.#heed(turn, calls ? toldAsCaller(state, ending) : ending);
    const hasRescued = task?.globals.onfail_stop === false && resultOf(ending) !== false && ending.heldBy !== 'trigger';
    if (hasRescued && index !== undefined) this.#excused.push(...(state.requisites?.get('onfail') ?? []));
    return andThen(this.#performer.report(entry, told, task), (result) =>
      calls && goesOnToRender(ending)
        ? this.#runDelayed(turn, result, ending).then((whole) => this.#record(turn, whole))
        : this.#record(turn, ending),
    );
  }

  /** Takes note of a failure in `turn`, and gives its ending as the operator is to read it. */
  #heed({ state, index }: Turn, ending: Ending): Ending {
    if (resultOf(ending) !== false) return ending;
    this.#failed.add(index);
    if (this.#options.dryRun || !(failhardOf(state) ?? this.#options.failhard)) return ending;
    this.#hasFailedHard = true;
    return withRemark(ending, 'Because of failhard, the remaining states were not run');
  }

  #record({ state, index }: Turn, ending: Ending): void {
    if (this.#callerKey !== undefined) this.#together = joined(this.#together, ending);
    if (index === undefined) return;
    this.#requisites.endings.record(index, ending);
    this.#finished.record(state, ending);
    this.#inParallel.delete(index);
  }

  /** Runs what a caller calls, and gives the ending of them all together. */
  async #runDelayed(turn: Turn, caller: StateResult, own: Ending): Promise<Ending> {
    let whole = own;
    for (const [position, call] of delayedCallsOf(turn.state).entries()) {
      if (this.#mustStop()) break;
      const scope = own.isPending
        ? unknownRender(turn.state)
        : await this.#performer.render(caller, position, call, this.#finished);
      if (isEnding(scope)) {
        if (scope.isPending) this.#course.forecast.expectAnything();
        this.#journal.close(this.#journal.open(standInFor(call, turn.state), caller.key), this.#heed(turn, scope));
        whole = joined(whole, scope);
      } else whole = joined(whole, await this.#runNested(turn, caller.key, scope));
    }
    return whole;
  }

  async #runNested(turn: Turn, callerKey: string, { catalog, ...scope }: DelayedScope): Promise<Ending> {
    const run = new Run(catalog, { ...this.#options, ...scope }, this.#course, { callerKey, finished: this.#finished });
    const { succeeded, hasFailedHard, ending } = await run.toTheEnd();
    if (!succeeded) this.#failed.add(turn.index);
    if (hasFailedHard || (!succeeded && !this.#options.dryRun && failhardOf(turn.state))) this.#hasFailedHard = true;
    return ending;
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

/** Read from the state itself, because it also holds for one whose other arguments are at fault. */
function failhardOf({ args }: DeclaredState): boolean | undefined {
  return flag.read(args.get('failhard') ?? null);
}
