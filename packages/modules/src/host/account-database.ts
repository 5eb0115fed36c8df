import { BrineError } from '@brine/core';
import { query, readSystemFile } from './query';

/** The fields of one line of passwd or group. In both, the first is the name and the third the number. */
export type Entry = readonly string[];

const GETENT_NOT_FOUND = 2;
/** Each change empties what is known, so asking about every likely name at the first question would be quadratic. */
const MOST_SINGLE_QUESTIONS = 4;
const MOST_KEYS_AT_ONCE = 5000;

const isNumber = (key: string): boolean => /^\d+$/.test(key);
// No account's name starts with a dash, and not every getent knows `--`.
const canBeAsked = (key: string): boolean => !/^-|^$|\0/.test(key);

/** One of the system's account databases. Each question is asked once, so keep it only while nothing changes. */
export class AccountDatabase {
  /** The names that are likely to be asked about. A directory such as LDAP is asked about them together. */
  likely: (() => Iterable<string>) | undefined;
  readonly #answers = new Map<string, Promise<Entry | undefined>>();
  #batch: { readonly keys: ReadonlySet<string>; readonly found: Promise<Index> } | undefined;
  #file: Index | undefined;
  #isFileFirst: boolean | undefined;
  #questions = 0;

  constructor(
    private readonly name: 'passwd' | 'group',
    private readonly etc: string,
  ) {}

  /** The local file, which is all that the system's tools can change. */
  get file(): Index {
    return (this.#file ??= new Index(readSystemFile(`${this.etc}/${this.name}`) ?? ''));
  }

  async find(key: string): Promise<Entry | undefined> {
    const known = this.#fromFile(key);
    if (known || !canBeAsked(key)) return known;
    const answer = this.#answers.get(key) ?? this.#ask(key);
    this.#answers.set(key, answer);
    return answer;
  }

  async all(): Promise<readonly Entry[]> {
    return (await this.#getent([])).entries;
  }

  /** Where the name service would answer from the local file, no process is needed to ask it. */
  #fromFile(key: string): Entry | undefined {
    this.#isFileFirst ??= ['files', 'compat'].includes(this.#firstSource());
    return this.#isFileFirst ? this.file.find(key) : undefined;
  }

  #firstSource(): string {
    const settings = readSystemFile(`${this.etc}/nsswitch.conf`) ?? '';
    return new RegExp(`^\\s*${this.name}:\\s*(\\w+)`, 'm').exec(settings)?.[1] ?? 'files';
  }

  async #ask(key: string): Promise<Entry | undefined> {
    if (this.#questions++ === MOST_SINGLE_QUESTIONS) this.#askTogether(key);
    if (this.#batch?.keys.has(key)) {
      const { keys } = this.#batch;
      const found = await this.#batch.found;
      // A directory may answer under another spelling, and then there is no telling whose answer that is.
      const isAsAsked = (entry: Entry): boolean => keysOf(entry).some((each) => keys.has(each));
      if (found.find(key) ?? found.entries.every(isAsAsked)) return found.find(key);
    }
    return (await this.#getent([key])).entries[0];
  }

  // Keys are named, since a directory seldom lets itself be listed.
  #askTogether(first: string): void {
    const isOpen = (key: string): boolean => canBeAsked(key) && !this.#answers.has(key) && !this.#fromFile(key);
    const keys = [...new Set([first, ...(this.likely?.() ?? [])])].filter(isOpen).slice(0, MOST_KEYS_AT_ONCE);
    this.#batch = { keys: new Set(keys), found: this.#getent(keys) };
  }

  async #getent(keys: string[]): Promise<Index> {
    const { status, stdout, stderr } = await query('getent', [this.name, ...keys]);
    if (status !== 0 && status !== GETENT_NOT_FOUND) throw new BrineError(`getent ${this.name} failed: ${stderr}`);
    return new Index(stdout);
  }
}

/** Entries by name and by number. Of two with one key, the first counts. */
class Index {
  readonly entries: readonly Entry[];
  #byKey: Map<string, Entry> | undefined;

  constructor(text: string) {
    const lines = text.split('\n').filter((line) => /^[^#+-][^:]*:[^:]*:\d+:/.test(line));
    this.entries = lines.map((line) => line.split(':'));
  }

  find(key: string): Entry | undefined {
    this.#byKey ??= new Map(this.entries.toReversed().flatMap((entry) => keysOf(entry).map((each) => [each, entry])));
    return this.#byKey.get(key);
  }
}

function keysOf([name = '', , number = '']: Entry): string[] {
  return isNumber(name) ? [number] : [name, number];
}
