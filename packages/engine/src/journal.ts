import type { DeclaredState, StateResult } from '@brine/core';
import type { Ending } from './ending';
import type { RunOptions } from './options';
import { resultFor, type Entry } from './result';
import { ResultStream } from './result-stream';

/** The results of a run, numbered as their states start and passed on as they end. */
export class Journal {
  readonly results: StateResult[] = [];
  readonly warnings = new Set<string>();
  readonly #stream: ResultStream;
  readonly #options: RunOptions;
  #started = 0;

  constructor(options: RunOptions) {
    this.#options = options;
    this.#stream = new ResultStream(options.onResults, options.context.log);
  }

  open(state: DeclaredState, warnings?: readonly string[]): Entry {
    const runNumber = this.#started++;
    return { state, runNumber, startedAt: performance.now(), startTime: new Date(), warnings: new Set(warnings) };
  }

  warnOnce(entry: Entry, warning: string): void {
    if (!this.warnings.has(warning)) entry.warnings.add(warning);
    this.warnings.add(warning);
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
