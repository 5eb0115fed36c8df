import type { Catalog, DeclaredState, StateResult } from '@brine/core';
import type { Ending } from './ending';
import type { RunOptions } from './options';
import { keyOf, resultFor, type Entry } from './result';
import { ResultStream } from './result-stream';

/** The results of a run, numbered as their states start and passed on as they end. */
export class Journal {
  readonly results: StateResult[] = [];
  readonly warnings: string[] = [];
  readonly #stream: ResultStream;
  readonly #options: RunOptions;
  readonly #firstCatalog: Catalog;
  /** How many states have had each key, once there are delayed ones. */
  #keyUses: Map<string, number> | undefined;
  readonly #unclaimedWarnings: string[] = [];
  #started = 0;
  #hasAdvised = false;

  constructor(options: RunOptions, firstCatalog: Catalog) {
    this.#firstCatalog = firstCatalog;
    this.#options = options;
    this.#stream = new ResultStream(options.onResults, options.context.log);
  }

  /** How many states have started, which is the run number of the next. */
  get started(): number {
    return this.#started;
  }

  /** These concern no state in particular, so the next one carries them. */
  warn(warnings: readonly string[]): void {
    this.warnings.push(...warnings);
    this.#unclaimedWarnings.push(...warnings);
  }

  open(state: DeclaredState, parent: string | undefined, own: readonly string[] = []): Entry {
    const key = parent === undefined ? keyOf(state) : this.#unusedKey(state);
    const warnings = new Set(this.#unclaimedWarnings.splice(0).concat(own));
    this.#options.outliner?.note(state);
    return {
      state,
      key,
      parent,
      runNumber: this.#started++,
      startedAt: performance.now(),
      startTime: new Date(),
      warnings,
    };
  }

  /** One piece of advice a run is enough. */
  advise(entry: Entry, advice: string | undefined): void {
    if (advice === undefined || this.#hasAdvised) return;
    this.#hasAdvised = true;
    this.warnings.push(advice);
    entry.warnings.add(advice);
  }

  close(entry: Entry, ending: Ending): StateResult {
    const result = resultFor(entry, ending, this.#options.dryRun);
    const { log } = this.#options.context;
    if (log.isLevelEnabled('info')) {
      const { module, fun, id } = entry.state;
      log.info(`${module}.${fun} '${id}' ${ending.succeeds === false ? 'failed' : 'ended'}`);
    }
    this.results[entry.runNumber] = result;
    this.#stream.add(result);
    return result;
  }

  flush(): Promise<void> {
    return this.#stream.flush();
  }

  /** IDs may repeat across scopes. The first catalog's states keep Salt's keys, also those that have yet to run. */
  #unusedKey(state: DeclaredState): string {
    const uses = (this.#keyUses ??= new Map(
      this.#firstCatalog.states.flatMap((each) => [each, asListener(each)]).map((each) => [keyOf(each), 1]),
    ));
    const plain = keyOf(state);
    let key = plain;
    while (uses.has(key)) {
      const number = (uses.get(plain) ?? 0) + 1;
      uses.set(plain, number);
      key = keyOf({ ...state, id: `${state.id} (${number})` });
    }
    uses.set(key, 1);
    return key;
  }
}

export function asListener(state: DeclaredState): DeclaredState {
  return { ...state, id: `listener_${state.id}`, fun: 'mod_watch' };
}
