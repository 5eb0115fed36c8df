import { equals, fromPlain, isBytes, isDict, isList, numericValue, repr, str, toPlain, unwatched } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { itemAt } from '../graph';

/** Beyond this, data is taken to hold itself, which `fromPlain` refuses. */
const DEEPEST_NESTING = 200;

export type Fields = Readonly<Record<string, unknown>>;

export function isFields(given: unknown): given is Fields {
  return Object.prototype.toString.call(given) === '[object Object]';
}

/** Turns values into frozen, ordinary objects for a transform, and back. What is unchanged gets its own form back. */
export class Forms {
  /** Each object that has been shown, and at the same index its value. Few stages look for one, so they are indexed only then. */
  readonly #shown: unknown[] = [];
  readonly #values: Value[] = [];
  readonly #origins = new Map<unknown, Value>();

  frozen(value: Value): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (!isList(value) && !isDict(value)) return toPlain(value);
    const plain = Object.freeze(isList(value) ? value.map((item) => this.frozen(item)) : this.fieldsOf(value));
    this.#shown.push(plain);
    this.#values.push(value);
    return plain;
  }

  /** Each value is converted when it is first read, since a pillar can be large and a grain slow to look up. */
  onDemand(mapping: Dict): Fields {
    const fields = {};
    for (const key of unwatched(mapping).keys()) {
      let plain: unknown;
      Object.defineProperty(fields, str(key), {
        enumerable: true,
        configurable: true,
        get: () => (plain ??= this.frozen(mapping.get(key) ?? null)),
      });
    }
    return Object.freeze(fields);
  }

  /** The outermost object is still to be frozen. */
  fieldsOf(mapping: Dict): Record<string, unknown> {
    const fields: Record<string, unknown> = {};
    mapping.forEach((value, key) => {
      const plain = this.frozen(value);
      if (key !== '__proto__') fields[typeof key === 'string' ? key : str(key)] = plain;
      else Object.defineProperty(fields, key, { value: plain, enumerable: true, writable: true });
    });
    return fields;
  }

  /** `original` is what stood in the place of `given`. It is itself the result, if the two say the same. */
  restored(given: unknown, original: Value | undefined, depth = 0): Value {
    if (typeof given === 'object' && depth < DEEPEST_NESTING) {
      const origin = Object.isFrozen(given) ? this.#originOf(given) : undefined;
      if (origin !== undefined) return origin;
      if (Array.isArray(given)) return this.#list(given, isList(original) ? original : undefined, depth + 1);
      if (isFields(given)) return this.#mapping(given, isDict(original) ? original : undefined, depth + 1);
    }
    const value = fromPlain(given);
    return original !== undefined && saysTheSame(value, original) ? original : value;
  }

  #originOf(shown: unknown): Value | undefined {
    for (let at = this.#origins.size; at < this.#shown.length; at++) {
      this.#origins.set(this.#shown[at], itemAt(this.#values, at));
    }
    return this.#origins.get(shown);
  }

  #list(given: unknown[], original: Value[] | undefined, depth: number): Value[] {
    const isResized = original !== undefined && original.length !== given.length;
    const moved = new Map(isResized ? original.map((item) => [spellingOf(toPlain(item)), item]) : []);
    const items = Array.from(given, (item, index) =>
      this.restored(item, isResized ? moved.get(spellingOf(item)) : original?.[index], depth),
    );
    return original && !isResized && items.every((item, index) => item === original[index]) ? original : items;
  }

  #mapping(given: Fields, original: Dict | undefined, depth: number): Dict {
    const unplaced = new Map(Object.entries(given).filter(([, item]) => item !== undefined));
    const mapping: Dict = new Map();
    for (const [key, value] of original ?? []) {
      if (unplaced.has(str(key))) mapping.set(key, this.restored(unplaced.get(str(key)), value, depth));
      unplaced.delete(str(key));
    }
    for (const [key, item] of unplaced) mapping.set(key, this.restored(item, undefined, depth));
    const isSame = original?.size === mapping.size && [...mapping].every(([key, item]) => original.get(key) === item);
    return isSame ? original : mapping;
  }
}

function spellingOf(plain: unknown): string {
  return repr(fromPlain(plain));
}

/** By way of JSON, bytes come back as text, and a large integer may come back rounded. */
function saysTheSame(value: Value, original: Value): boolean {
  if (isBytes(original)) return equals(value, original) || value === Buffer.from(original).toString();
  return typeof value === 'number' && typeof original !== 'boolean' && value === Number(numericValue(original));
}
