import {
  andThen,
  deepCopy,
  WatchedDict,
  type Awaitable,
  type Dict,
  type FileSource,
  type FunctionCaller,
} from '@brine/core';
import type { MineQuery, MineReader } from '@brine/target';
import { sha256 } from '../roots/hashes';
import type { HostData, Inputs } from '../scope';
import { ABSENT, askMinion, describeEntry, describeListing, fingerprint, nameOfMineQuery } from './questions';
import type { Answers, DataName, FileQuestion, MinionQuestion, Subject } from './questions';

/** All that a compile learnt. Any compile that would get the same answers gives the same result. */
export interface Evidence {
  readonly minion: Answers<MinionQuestion>;
  readonly files: Answers<FileQuestion>;
  readonly mine: Answers<MineQuery>;
}

/** Stands between a compile and its inputs, and notes each answer that passes. */
export class Recording {
  readonly inputs: Inputs;
  readonly #subject: Subject;
  readonly #grains: WatchedDict;
  readonly #pillar: WatchedDict;
  readonly #prevRet: WatchedDict | undefined;
  readonly #evidence: Evidence = { minion: new Map(), files: new Map(), mine: new Map() };
  readonly #onUnrepeatable: () => void;
  #isRepeatable = true;
  #unanswered = 0;

  /** The subject's mappings must be the compile's own, since templates may change what they hold. */
  constructor(subject: Subject, files: FileSource, onUnrepeatable: () => void) {
    this.#subject = subject;
    this.#onUnrepeatable = onUnrepeatable;
    this.#grains = this.#watch('grains', subject.grains);
    this.#pillar = this.#watch('pillar', subject.pillar);
    this.#prevRet = subject.prevRet && this.#watch('prevRet', subject.prevRet);
    const host = this.#watchHost(subject.host);
    this.inputs = {
      id: () => {
        this.#ask(['id']);
        return subject.id;
      },
      grains: this.#grains,
      pillar: this.#pillar,
      prevRet: this.#prevRet,
      opts: this.#watch('opts', subject.opts),
      files: this.#watchFiles(files),
      host: () => host,
      mine: subject.mine && this.#watchMine(subject.mine),
      onVolatile: () => this.#giveUp(),
    };
  }

  /** The data as the templates have left it. */
  data(): HostData {
    return { grains: this.#grains.unwatched(), pillar: this.#pillar.unwatched(), prevRet: this.#prevRet?.unwatched() };
  }

  /** Undefined if the compile did something that reusing its result would not do again. */
  evidence(): Evidence | undefined {
    if (!this.#isRepeatable || this.#unanswered > 0) return undefined;
    // A template can change only what it was handed, so any change deep inside shows as a different answer.
    const answers = [...this.#evidence.minion.values()];
    const isUnchanged = answers.every(({ question, answer }) => askMinion(this.#subject, question) === answer);
    return isUnchanged ? this.#evidence : undefined;
  }

  #giveUp(): void {
    this.#isRepeatable = false;
    this.#onUnrepeatable();
  }

  #ask(question: MinionQuestion): void {
    const name = question.join('\0');
    const { minion } = this.#evidence;
    if (this.#isRepeatable && !minion.has(name))
      minion.set(name, { question, answer: askMinion(this.#subject, question) });
  }

  #watch(name: DataName, data: Dict): WatchedDict {
    return new WatchedDict(data, {
      onKey: (key) => this.#ask([name, key]),
      onWhole: () => this.#ask([name]),
      onChange: () => this.#giveUp(),
    });
  }

  #watchHost(host: FunctionCaller): FunctionCaller {
    return {
      has: (fun) => {
        this.#ask(['function', fun]);
        return host.has(fun);
      },
      names: () => {
        this.#ask(['functions']);
        return host.names();
      },
      call: ({ fun, args, kwargs }) => {
        this.#giveUp();
        // The copies are ordinary mappings, which a watched one is not to the codec.
        const named = new Map(Array.from(kwargs, ([name, value]) => [name, deepCopy(value)]));
        return host.call({ fun, args: args.map((value) => deepCopy(value)), kwargs: named });
      },
    };
  }

  #watchMine(mine: MineReader): MineReader {
    return (question) => {
      this.#unanswered++;
      return andThen(mine(question), (found) => {
        this.#unanswered--;
        if (this.#isRepeatable)
          this.#evidence.mine.set(nameOfMineQuery(question), { question, answer: fingerprint(found) });
        return found;
      });
    };
  }

  #watchFiles(files: FileSource): FileSource {
    const describeContents = (contents: Uint8Array | undefined): string => (contents ? sha256(contents) : ABSENT);
    return {
      environments: () => files.environments(),
      list: (saltenv) => this.#askFiles(['listing', saltenv], () => files.list(saltenv), describeListing),
      find: (saltenv, path) => this.#askFiles(['entry', saltenv, path], () => files.find(saltenv, path), describeEntry),
      read: (saltenv, path) =>
        this.#askFiles(['contents', saltenv, path], () => files.read(saltenv, path), describeContents),
    };
  }

  #askFiles<T>(question: FileQuestion, look: () => Awaitable<T>, describe: (found: T) => string): Awaitable<T> {
    if (!this.#isRepeatable) return look();
    this.#unanswered++;
    return andThen(look(), (found) => {
      this.#unanswered--;
      const [name, answer] = [JSON.stringify(question), describe(found)];
      const earlier = this.#evidence.files.get(name);
      if (earlier && earlier.answer !== answer) this.#giveUp();
      this.#evidence.files.set(name, { question, answer });
      return found;
    });
  }
}
