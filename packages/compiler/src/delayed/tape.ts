import { andThen, BrineError, deepCopy, str } from '@brine/core';
import type { Awaitable, FileListing, FileSource, FunctionCaller, Logger, Value } from '@brine/core';
import type { Fate } from '../scope';
import type { FileAnswers } from './record';

interface Playback {
  readonly files: FileAnswers;
  readonly answers: Iterator<Value, undefined>;
}

/** Stands between templates and all that may answer otherwise next time. It records, or plays a recording back. */
export class Tape {
  readonly files: FileAnswers = { contents: new Map(), entries: new Map(), listings: new Map() };
  #answers: Value[] = [];
  #playback: Playback | undefined;

  readonly fate: Fate = {
    draw: (make) => (this.#playback ? str(nextAnswer(this.#playback)) : this.#note(make())),
    call: (make) => (this.#playback ? nextAnswer(this.#playback) : andThen(make(), (answer) => this.#note(answer))),
  };

  /** From now on, answers are recorded in the list that this gives. */
  record(): Value[] {
    this.#playback = undefined;
    return (this.#answers = []);
  }

  play(files: FileAnswers, answers: readonly Value[]): void {
    this.#playback = { files, answers: answers.map((answer) => deepCopy(answer)).values() };
  }

  host(live: FunctionCaller): FunctionCaller {
    return {
      has: (fun) => live.has(fun),
      names: () => live.names(),
      call: (call) => this.fate.call(() => live.call(call)),
    };
  }

  fileSource(live: FileSource): FileSource {
    const copied = ({ files, directories, symlinks }: FileListing) => ({
      files: [...files],
      directories: [...directories],
      symlinks: new Map(symlinks),
    });
    return {
      environments: () => live.environments(),
      list: (saltenv) =>
        this.#ask(
          (files) => files.listings,
          saltenv,
          () => andThen(live.list(saltenv), copied),
        ),
      find: (saltenv, path) =>
        this.#askOfFile(
          (files) => files.entries,
          `${saltenv}:${path}`,
          () => live.find(saltenv, path),
        ),
      read: (saltenv, path) =>
        this.#askOfFile(
          (files) => files.contents,
          `${saltenv}:${path}`,
          () => live.read(saltenv, path),
        ),
    };
  }

  /** What a template logged the first time is not logged again. */
  logger(live: Logger): Logger {
    const at = (level: 'debug' | 'info' | 'warn' | 'error') => (message: string) => {
      if (!this.#playback) live[level](message);
    };
    const isLevelEnabled: Logger['isLevelEnabled'] = (level) => !this.#playback && live.isLevelEnabled(level);
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), isLevelEnabled };
  }

  #note<T extends Value>(answer: T): T {
    // The template may go on to change what it was given.
    this.#answers.push(deepCopy(answer));
    return answer;
  }

  #askOfFile<T>(
    tableOf: (files: FileAnswers) => Map<string, T | null>,
    question: string,
    look: () => Awaitable<T | undefined>,
  ): Awaitable<T | undefined> {
    const answer = this.#ask(tableOf, question, () => andThen(look(), (found) => found ?? null));
    return andThen(answer, (found) => found ?? undefined);
  }

  #ask<T>(tableOf: (files: FileAnswers) => Map<string, T>, question: string, look: () => Awaitable<T>): Awaitable<T> {
    const keep = (answer: T): T => {
      // Also in a playback, since a scope reads an import once, and a render that follows may lean on that.
      tableOf(this.files).set(question, answer);
      return answer;
    };
    if (!this.#playback) return andThen(look(), keep);
    const recorded = tableOf(this.#playback.files).get(question);
    if (recorded === undefined) throw divergence();
    return keep(recorded);
  }
}

function nextAnswer({ answers }: Playback): Value {
  const { value } = answers.next();
  if (value === undefined) throw divergence();
  return value;
}

function divergence(): BrineError {
  return new BrineError(
    "the calling template went another way when it was run again for its variables; has the master's config changed?",
  );
}
