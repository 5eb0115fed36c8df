import { createHash } from 'node:crypto';
import { encode, type Dict, type Value } from '@brine/core';

const MOST_BYTES = 1024 * 1024;
const BYTES_AN_ENTRY = 100;

/**
 * Keeps one copy of what many minions have alike, which is most of their grains, settings and pillar. Nothing that
 * passes through it may be changed afterwards.
 */
export class Commons {
  readonly #texts = new Map<string, string>();
  readonly #values = new Map<string, Value>();
  #bytes = 0;

  mapping(mapping: Dict): Dict {
    const shared: Dict = new Map();
    for (const [key, value] of mapping) shared.set(this.#value(key), this.#value(value));
    return shared;
  }

  text(text: string): string {
    return this.#texts.get(text) ?? this.#keep(this.#texts, text, text, text.length);
  }

  #value(value: Value): Value {
    if (typeof value === 'string') return this.text(value);
    return typeof value === 'object' && value !== null ? this.#byContents(value) : value;
  }

  #byContents(value: Value): Value {
    const bytes = encode(value);
    const digest = createHash('sha256').update(bytes).digest('base64');
    return this.#values.get(digest) ?? this.#keep(this.#values, digest, value, bytes.length);
  }

  /** Starting afresh costs only one more copy of each common value. */
  #keep<T>(table: Map<string, T>, key: string, value: T, bytes: number): T {
    if (this.#bytes > MOST_BYTES) {
      for (const each of [this.#texts, this.#values]) each.clear();
      this.#bytes = 0;
    }
    this.#bytes += BYTES_AN_ENTRY + bytes;
    table.set(key, value);
    return value;
  }
}
