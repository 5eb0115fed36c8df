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
  readonly #lists = new Map<string, string[]>();
  #bytes = 0;

  mapping(mapping: Dict): Dict {
    const shared: Dict = new Map();
    for (const [key, value] of mapping) shared.set(this.#value(key), this.#value(value));
    return shared;
  }

  names(names: string[]): string[] {
    return this.#byContents(this.#lists, names);
  }

  #value(value: Value): Value {
    if (typeof value === 'string') return this.#texts.get(value) ?? this.#keep(this.#texts, value, value, value.length);
    return typeof value === 'object' && value !== null ? this.#byContents(this.#values, value) : value;
  }

  #byContents<T>(table: Map<string, T>, value: T): T {
    const bytes = encode(value);
    const digest = createHash('sha256').update(bytes).digest('base64');
    return table.get(digest) ?? this.#keep(table, digest, value, bytes.length);
  }

  /** Starting afresh costs only one more copy of each common value. */
  #keep<T>(table: Map<string, T>, key: string, value: T, bytes: number): T {
    if (this.#bytes > MOST_BYTES) {
      for (const each of [this.#texts, this.#values, this.#lists]) each.clear();
      this.#bytes = 0;
    }
    this.#bytes += BYTES_AN_ENTRY + bytes;
    table.set(key, value);
    return value;
  }
}
