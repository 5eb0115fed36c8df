import type { Logger } from '../logging';
import { replacedLines } from './diffs';
import type { Span } from './piece-finder';
import { SecretSearch } from './search';

export const MASK = '<redacted>';

/** Replaced secrets are kept, since they may still be on the host, within these bounds. */
const MOST_REMEMBERED = { secrets: 10_000, characters: 2 ** 24 };

/** The values that must not show. A binary one is held as Latin-1. */
export class Secrets {
  /** Least recently added first. */
  readonly #known = new Set<string>();
  #characters = 0;
  /** Built when it is first needed. */
  #search: SecretSearch | undefined;

  constructor(secrets: readonly string[] = []) {
    this.add(secrets);
  }

  get isEmpty(): boolean {
    return this.#known.size === 0;
  }

  list(): string[] {
    return [...this.#known];
  }

  add(secrets: readonly string[]): void {
    const latest = new Set(secrets.map((secret) => secret.trim()).filter(Boolean));
    for (const secret of latest) {
      if (!this.#known.delete(secret)) {
        this.#search?.add(secret);
        this.#characters += secret.length;
      }
      this.#known.add(secret);
    }
    for (const oldest of this.#known) {
      const isWithinBounds =
        this.#known.size <= MOST_REMEMBERED.secrets && this.#characters <= MOST_REMEMBERED.characters;
      if (isWithinBounds || latest.has(oldest)) break;
      this.#known.delete(oldest);
      this.#characters -= oldest.length;
      this.#search = undefined;
    }
  }

  has(text: string): boolean {
    return this.#known.has(text.trim());
  }

  /** `text` with `mask` in the place of each secret. */
  hide(text: string, mask = MASK): string {
    if (this.isEmpty) return text;
    if (this.has(text)) return mask;
    const found = joined(this.#builtSearch().find(text));
    if (found.length === 0) return text;
    let [shown, from] = ['', 0];
    for (const [start, end] of joined([...found, ...replacedLines(text, found)])) {
      shown += text.slice(from, start) + mask;
      from = end;
    }
    return shown + text.slice(from);
  }

  /** A log that hides these secrets, and any that are added later. */
  guard(log: Logger): Logger {
    const ifHeard = (level: 'debug' | 'info') => (message: string) => {
      if (this.isEmpty || log.isLevelEnabled(level)) log[level](this.hide(message));
    };
    return {
      debug: ifHeard('debug'),
      info: ifHeard('info'),
      warn: (message) => log.warn(this.hide(message)),
      error: (message) => log.error(this.hide(message)),
      isLevelEnabled: (level) => log.isLevelEnabled(level),
    };
  }

  #builtSearch(): SecretSearch {
    if (this.#search) return this.#search;
    const search = new SecretSearch();
    for (const secret of this.#known) search.add(secret);
    return (this.#search = search);
  }
}

/** Sorted, with those that touch made one. */
function joined(spans: Span[]): Span[] {
  const whole: [number, number][] = [];
  for (const [start, end] of spans.sort((left, right) => left[0] - right[0])) {
    const last = whole.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else whole.push([start, end]);
  }
  return whole;
}
