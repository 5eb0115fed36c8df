import type { DeclaredState, StateResult } from '@brine/core';
import type { Ending } from './ending';
import type { RunOptions } from './options';
import { resultFor, type Entry } from './result';
import { ResultStream } from './result-stream';

/** The results of a run, numbered as their states start and passed on as they end. */
export class Journal {
  readonly results: StateResult[] = [];
  readonly warnings: string[];
  readonly #stream: ResultStream;
  readonly #options: RunOptions;
  #started = 0;
  #hasAdvised = false;

  /** `warnings` concern no state in particular, so the first one carries them. */
  constructor(options: RunOptions, warnings: readonly string[]) {
    this.warnings = [...warnings];
    this.#options = options;
    this.#stream = new ResultStream(options.onResults, options.context.log);
  }

  open(state: DeclaredState, own: readonly string[] = []): Entry {
    const runNumber = this.#started++;
    const warnings = new Set(runNumber === 0 ? [...this.warnings, ...own] : own);
    return { state, runNumber, startedAt: performance.now(), startTime: new Date(), warnings };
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
}
