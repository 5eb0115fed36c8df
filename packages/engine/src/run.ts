import { describeState, itemAt, membersOf, postOrder } from '@brine/catalog';
import type { Awaitable, Catalog, CatalogState, DeclaredState, Reference, RequisiteKind } from '@brine/core';
import { flag } from '@brine/functions';
import type { Occasion } from './attempt';
import { notRun, resultOf, unchanged, withRemark, type Ending } from './ending';
import { Journal } from './journal';
import { Ledger, type Tally } from './ledger';
import type { RunOptions, RunReport } from './options';
import { Pacer } from './pacer';
import { Performer } from './performer';
import type { Entry } from './result';
import type { Task } from './task';
import { CLEARED, judge, type Clearance } from './verdict';

/** Runs a catalog's states in order, and then its listeners. A state's fault is in its result, and is never thrown. */
export async function runCatalog(catalog: Catalog, options: RunOptions): Promise<RunReport> {
  const journal = new Journal(options);
  const succeeded = await new Run(catalog, options, journal).toTheEnd();
  await journal.flush();
  return { results: journal.results, succeeded, warnings: [...new Set([...catalog.warnings, ...journal.warnings])] };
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
  readonly #endings: Ledger;
  readonly #probes: Ledger;
  readonly #inParallel = new Map<number, Promise<void>>();
  readonly #failed = new Set<number | undefined>();
  /** The targets of the handlers with `onfail_stop: False` that succeeded. */
  readonly #excused: Reference[] = [];
  #hasFailedHard = false;

  constructor(catalog: Catalog, options: RunOptions, journal: Journal) {
    this.#catalog = catalog;
    this.#options = options;
    this.#journal = journal;
    this.#performer = new Performer(options, journal);
    this.#endings = new Ledger(catalog.groups);
    this.#probes = new Ledger(catalog.groups);
  }

  /** Resolves to whether the run succeeded. */
  async toTheEnd(): Promise<boolean> {
    await this.#runStates();
    // As in Salt, `failhard` does not cancel the reactions to changes that were already made.
    this.#hasFailedHard = false;
    await this.#runListeners();
    for (const state of this.#statesIn(this.#excused)) this.#failed.delete(state);
    return this.#failed.size === 0 && !this.#options.context.signal.aborted;
  }

  async #runStates(): Promise<void> {
    for (const [index, state] of this.#catalog.states.entries()) {
      if (state.onlyProbed) continue;
      if (this.#pacer.isDue()) await this.#pacer.yield();
      if (this.#inParallel.size > 0) await this.#waitForTargets(state);
      if (state.requisites?.has('prereq')) await this.#probeTargets(state);
      if (this.#mustStop()) break;
      await this.#take({ state, index, verdict: this.#judge(state, false) });
    }
    await Promise.all(this.#inParallel.values());
  }

  async #runListeners(): Promise<void> {
    const { states, listeners } = this.#catalog;
    const triggered = listeners.filter(({ changing }) => this.#endings.tally([changing]).changed);
    for (const index of this.#statesIn(triggered.map(({ reacting }) => reacting))) {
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
    if (entry.runNumber === 0) for (const warning of this.#catalog.warnings) this.#journal.warnOnce(entry, warning);
    const task = this.#performer.prepare(state, entry.warnings);
    if (isEnding(task)) return this.#end(turn, entry, isEnding(verdict) ? verdict : task, undefined);
    if (task.declaration.advice !== undefined) this.#journal.warnOnce(entry, task.declaration.advice);
    if (isEnding(verdict)) return this.#end(turn, entry, verdict, task);

    const { parallel, umask } = task.globals;
    if (umask !== undefined) await Promise.all(this.#inParallel.values());
    const ended = this.#performer
      .perform(task, index === undefined ? 'listen' : occasionOf(verdict), verdict)
      .then((ending) => this.#end(turn, entry, ending, task));
    // Each prediction builds on those before it, so a dry run takes one state at a time.
    if (!parallel || umask !== undefined || index === undefined || this.#options.dryRun) return ended;
    this.#inParallel.set(index, ended);
  }

  #end({ state, index }: Turn, entry: Entry, ending: Ending, task: Task | undefined): Awaitable<void> {
    const hasFailed = resultOf(ending) === false;
    const endsRun = hasFailed && !this.#options.dryRun && (failhardOf(state) ?? this.#options.failhard);
    if (endsRun) this.#hasFailedHard = true;
    if (hasFailed) this.#failed.add(index);
    if (index !== undefined) {
      this.#endings.record(index, ending);
      this.#inParallel.delete(index);
      if (task?.globals.onfail_stop === false && !hasFailed && ending.heldBy !== 'trigger') {
        for (const target of state.requisites?.get('onfail') ?? []) this.#excused.push(target);
      }
    }
    const told = endsRun ? withRemark(ending, 'Because of failhard, the remaining states were not run') : ending;
    return this.#performer.report(entry, told, task);
  }

  #judge({ unmatched, requisites }: CatalogState, isProbe: boolean): Clearance | Ending {
    if (unmatched) return notRun('failure', unmatched.map((message) => `its ${message}`).join('\n'));
    if (!requisites) return CLEARED;
    const tallies = new Map<RequisiteKind, Tally>();
    for (const [kind, targets] of requisites) {
      if (kind === 'prerequired' && isProbe) continue;
      tallies.set(kind, (kind === 'prereq' ? this.#probes : this.#endings).tally(targets));
    }
    return judge(tallies, (index) => describeState(itemAt(this.#catalog.states, index)));
  }

  async #waitForTargets({ requisites }: CatalogState): Promise<void> {
    for (const [kind, targets] of requisites ?? []) {
      if (kind === 'prereq') continue;
      for (const index of this.#endings.outstanding(targets)) await this.#inParallel.get(index);
    }
  }

  /** Asks each target of a `prereq` once whether it would change, after the targets of its own `prereq`. */
  async #probeTargets(asking: CatalogState): Promise<void> {
    const { states } = this.#catalog;
    const unasked = ({ requisites }: CatalogState): number[] =>
      this.#probes.outstanding(requisites?.get('prereq') ?? []);
    for (const index of postOrder(unasked(asking), { childrenOf: (each) => unasked(itemAt(states, each)) })) {
      const state = itemAt(states, index);
      if (this.#pacer.isDue()) await this.#pacer.yield();
      await this.#waitForTargets(state);
      if (this.#mustStop()) return;
      this.#probes.record(index, await this.#probe(state));
    }
  }

  async #probe(state: CatalogState): Promise<Ending> {
    const verdict = this.#judge(state, true);
    if (isEnding(verdict)) return verdict;
    const task = this.#performer.prepare(state, new Set());
    if (isEnding(task)) return task;
    if (task.globals.umask !== undefined) await Promise.all(this.#inParallel.values());
    return this.#performer.probe(task, occasionOf(verdict));
  }

  #statesIn(references: readonly Reference[]): number[] {
    const childrenOf = (reference: Reference): readonly Reference[] => membersOf(this.#catalog.groups, reference);
    return postOrder(references, { childrenOf }).filter((reference) => reference >= 0);
  }
}

function isEnding(value: Ending | Clearance | Task): value is Ending {
  return 'succeeds' in value;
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
