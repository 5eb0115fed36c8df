import { Redactor, type Call, type Dict, type FunctionReturn, type Secrets, type Value } from '@brine/core';
import { flag } from '@brine/functions';
import type { Job } from './context';

const ON_THE_HOST = ['pillar.get', 'pillar.fetch'];
const ON_REQUEST = [...ON_THE_HOST, 'pillar.item', 'pillar.items', 'pillar.data'];
const NOT_STORED = 'This return was for its caller alone (reveal=True), and is not stored.';

/** The way out for all that one job gives. Inside the job every value is real, and past here no secret shows. */
export class JobOutlet {
  readonly #redactor: Redactor;
  readonly #job: Job;
  /** What the caller is to see of each call, and whether any of it differs from what is kept. */
  readonly #forCaller: Dict = new Map();
  #reveals = false;

  constructor(secrets: Secrets, job: Job) {
    this.#redactor = new Redactor(secrets);
    this.#job = job;
  }

  readonly onResults: Job['onResults'] = (results, total) =>
    this.#job.onResults(this.#redactor.results(results), total);

  /** One call's return, as it may be kept. */
  pass({ fun, kwargs }: Call, result: FunctionReturn): FunctionReturn {
    const hidden = this.#redactor.value(result.value);
    const isAsked = ON_REQUEST.includes(fun) && flag.read(kwargs.get('reveal') ?? false) === true;
    const isRevealed = !result.isError && (isAsked || (this.#job.isOnHost === true && ON_THE_HOST.includes(fun)));
    this.#reveals ||= isRevealed;
    this.#forCaller.set(fun, isRevealed ? result.value : hidden);
    return { ...result, value: isRevealed && isAsked ? NOT_STORED : hidden };
  }

  /** Gives the caller the job's return with its secrets, if a call has the right to show them. */
  reveal(result: FunctionReturn, calls: readonly Call[]): void {
    if (!this.#reveals) return;
    const [first = null]: Iterable<Value> = this.#forCaller.values();
    this.#job.onReveal?.({ ...result, value: calls.length === 1 ? first : this.#forCaller });
  }
}
