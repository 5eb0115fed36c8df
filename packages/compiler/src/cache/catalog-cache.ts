import { isBytes, isDict, isList, type FileSource, type Value } from '@brine/core';
import type { DelayedWork } from '../delayed/record';
import type { Product } from '../states/finish';
import { askFiles, askMinion, fingerprint, type Subject } from './questions';
import type { Evidence } from './recording';

export interface CacheLimits {
  readonly entries: number;
  /** Of memory, roughly. */
  readonly bytes: number;
}

const DEFAULT_LIMITS: CacheLimits = { entries: 1000, bytes: 48 * 2 ** 20 };
const BYTES_PER_VALUE = 48;
const BYTES_PER_RECORD = 300;
const MOST_UNTRIED_A_REQUEST = 50;
const ONE_ADMITTED_IN = 16;

interface Entry {
  readonly request: string;
  readonly evidence: Evidence;
  readonly product: Product;
  readonly bytes: number;
  wasReused?: boolean;
}

/** Results of earlier compiles, each good for any minion whose compile would get the same answers. */
export class CatalogCache {
  /** Counted by whoever reuses a result. */
  reuses = 0;
  /** Least recently used first. */
  readonly #entries = new Set<Entry>();
  readonly #underWay = new Map<string, Promise<void>>();
  #bytes = 0;
  #latecomers = 0;

  constructor(
    private readonly files: FileSource,
    private readonly limits = DEFAULT_LIMITS,
  ) {}

  /**
   * Lets the first of several like requests go ahead, so that the others may find its result. It must call the
   * function that it gets when it ends, or as soon as it knows that it will leave none.
   */
  async takeTurn(request: string): Promise<() => void> {
    const ahead = this.#underWay.get(request);
    let end = (): void => undefined;
    if (ahead) await ahead;
    else {
      const turn = new Promise<void>((resolve) => (end = resolve)).then(() => void this.#underWay.delete(request));
      this.#underWay.set(request, turn);
    }
    return end;
  }

  async find(
    request: string,
    subject: Subject,
    isCurrent = (_: Product) => true,
    files = this.files,
  ): Promise<Product | undefined> {
    const fits = fitting(subject);
    const fitsMine = fittingMine(subject);
    for (const entry of [...this.#entries].filter((each) => each.request === request && fits(each.evidence))) {
      if (entry.evidence.mine.size > 0 && !(await fitsMine(entry.evidence))) continue;
      if (isCurrent(entry.product) && (await this.#areFilesUnchanged(entry.evidence, files))) {
        if (this.#entries.delete(entry)) this.#entries.add(entry);
        entry.wasReused = true;
        return entry.product;
      }
      this.#drop(entry);
    }
    return undefined;
  }

  add(request: string, evidence: Evidence, product: Product): void {
    if (!this.#makeRoomAmongUntried(request)) return;
    const bytes =
      sizeOfProduct(product) + (evidence.minion.size + evidence.files.size + evidence.mine.size) * BYTES_PER_RECORD;
    if (bytes > this.limits.bytes) return;
    this.#entries.add({ request, evidence, product, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#entries) {
      if (this.#entries.size <= this.limits.entries && this.#bytes <= this.limits.bytes) break;
      this.#drop(oldest);
    }
  }

  /**
   * A large fleet whose catalogs all differ would fill the cache with entries that are pushed out before they are asked
   * for again. So only some of a request's entries may await their first reuse, and few newcomers take their places.
   */
  #makeRoomAmongUntried(request: string): boolean {
    const untried = [...this.#entries].filter((entry) => entry.request === request && !entry.wasReused);
    const [oldest] = untried;
    if (!oldest || untried.length < MOST_UNTRIED_A_REQUEST) return true;
    if (++this.#latecomers % ONE_ADMITTED_IN !== 0) return false;
    this.#drop(oldest);
    return true;
  }

  #drop(entry: Entry): void {
    if (this.#entries.delete(entry)) this.#bytes -= entry.bytes;
  }

  async #areFilesUnchanged({ files }: Evidence, source: FileSource): Promise<boolean> {
    try {
      for (const { question, answer } of files.values()) {
        if ((await askFiles(source, question)) !== answer) return false;
      }
      return true;
    } catch {
      // The compile that follows meets the same fault, and can say where.
      return false;
    }
  }
}

/** Tests evidence against one minion, which is asked each question once however many entries hold it. */
function fitting(subject: Subject): (evidence: Evidence) => boolean {
  const given = new Map<string, string>();
  return ({ minion }) => {
    for (const [name, { question, answer }] of minion) {
      if (!given.has(name)) given.set(name, askMinion(subject, question));
      if (given.get(name) !== answer) return false;
    }
    return true;
  };
}

/** The mine is asked again as this minion, so a catalog is never reused for one whom `allow_tgt` would show less. */
function fittingMine({ mine: ask }: Subject): (evidence: Evidence) => Promise<boolean> {
  const given = new Map<string, string>();
  return async ({ mine }) => {
    try {
      for (const [name, { question, answer }] of mine) {
        if (!given.has(name)) given.set(name, fingerprint(await ask?.(question)));
        if (given.get(name) !== answer) return false;
      }
      return true;
    } catch {
      // The compile that follows meets the same fault, and can say where.
      return false;
    }
  };
}

function sizeOfProduct(product: Product): number {
  if (product.kind === 'view') return sizeOf(product.value, new Set());
  const counted = new Set<Value>();
  const { states } = product.kind === 'draft' ? product.draft : product.catalog;
  return states.reduce(
    (total, { id, name, args }) => total + BYTES_PER_RECORD + sizeOf([id, name, args], counted),
    sizeOfDelayed(product.delayed),
  );
}

function sizeOfDelayed(delayed: DelayedWork | undefined): number {
  if (!delayed) return 0;
  const texts = delayed.runs.flatMap(({ text, blocks }) => [text, ...blocks.map(({ body }) => body)]);
  return sizeOf([...texts, ...delayed.files.contents.values()], new Set());
}

function sizeOf(value: Value, counted: Set<Value>): number {
  if (typeof value === 'string' || isBytes(value)) return BYTES_PER_VALUE + value.length;
  if ((!isList(value) && !isDict(value)) || counted.has(value)) return BYTES_PER_VALUE;
  counted.add(value);
  const parts = isList(value) ? value : [...value.keys(), ...value.values()];
  return parts.reduce<number>((total, part) => total + sizeOf(part, counted), BYTES_PER_VALUE);
}
