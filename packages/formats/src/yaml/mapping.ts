import { isDict, isList, numericValue, repr, typeName, type Dict, type Value } from '@brine/core';
import { lineNumberAt, TextError, type Source } from '../text';
import { UNRENDERED_TEMPLATE } from './explain';

/** Where each key of a mapping was written, by `keyIdentity`. */
export type KeyOffsets = Map<Value, number>;

/** To Python `1`, `1.0` and `true` are one key. */
export function keyIdentity(key: Value): Value {
  return typeof key === 'string' ? key : (numericValue(key) ?? key);
}

/** A mapping as its entries are read, which refuses a key that it already has. */
export class MappingBuilder {
  readonly entries: Dict = new Map();
  readonly offsets: KeyOffsets = new Map();

  constructor(private readonly source: Source) {}

  add(key: Value, value: Value, offset: number): void {
    if (typeof key === 'object' && (isDict(key) || isList(key))) {
      const isTemplate = this.source.text.startsWith('{{', offset - 1);
      throw new TextError(isTemplate ? UNRENDERED_TEMPLATE : `a ${typeName(key)} cannot be a key`, this.source, offset);
    }
    const identity = keyIdentity(key);
    const earlier = this.offsets.get(identity);
    if (earlier !== undefined) throw new RepeatedKeyError(key, earlier, this.source, offset);
    this.offsets.set(identity, offset);
    this.entries.set(key, value);
  }

  /** These entries, after those of `bases` that they do not override. As in Salt, two bases may not share a key. */
  over(bases: readonly Dict[], offsetsIn: ReadonlyMap<Dict, KeyOffsets>): MappingBuilder {
    const result = new MappingBuilder(this.source);
    for (const base of bases) {
      for (const [key, value] of base) {
        const identity = keyIdentity(key);
        if (!this.offsets.has(identity)) result.add(key, value, offsetsIn.get(base)?.get(identity) ?? 0);
      }
    }
    for (const [key, value] of this.entries) result.add(key, value, this.offsets.get(keyIdentity(key)) ?? 0);
    return result;
  }
}

/** Whoever generated the text can trace `earlierOffset` back too, and word the message with `describe`. */
export class RepeatedKeyError extends TextError {
  constructor(
    readonly key: Value,
    readonly earlierOffset: number,
    source: Source,
    offset: number,
  ) {
    super(RepeatedKeyError.describe(key, `line ${lineNumberAt(source, earlierOffset)}`), source, offset);
  }

  static describe(key: Value, earlierPlace: string): string {
    return `the key ${repr(key)} appears twice in one mapping: here and at ${earlierPlace}`;
  }
}
