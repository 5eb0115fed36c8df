import { isDict, isList, Opaque, str, type Dict, type Value } from '@brine/core';

/**
 * Values as Handlebars can read them, and back. A mapping is shown through a proxy, which keeps the order of its keys,
 * inherits nothing, and reads only the keys that the template asks for.
 */
export class Views {
  private readonly values = new Map<unknown, Value>();
  private readonly views = new Map<Value, unknown>();

  of(value: Value): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Opaque) return str(value);
    return this.views.get(value) ?? this.create(value);
  }

  /** The value behind whatever Handlebars hands to a helper, or undefined for what is missing. */
  valueOf(view: unknown): Value | undefined {
    if (view === null || typeof view === 'string' || typeof view === 'boolean') return view;
    return typeof view === 'number' || typeof view === 'bigint' ? view : this.values.get(view);
  }

  private create(value: Value): unknown {
    const items: unknown[] = [];
    const view = isList(value) ? items : isDict(value) ? this.proxy(value) : value;
    this.views.set(value, view);
    this.values.set(view, value);
    if (isList(value)) for (const item of value) items.push(this.of(item));
    return view;
  }

  private proxy(mapping: Dict): object {
    const read = (key: string | symbol): unknown => {
      const item = typeof key === 'string' ? itemAt(mapping, key) : undefined;
      return item === undefined ? undefined : this.of(item);
    };
    return new Proxy(
      {},
      {
        // Handlebars compares contexts with `!=`, which needs a primitive when the other one is a string.
        get: (_, key) => (key === Symbol.toPrimitive ? () => NaN : read(key)),
        ownKeys: () => [...new Set(Array.from(mapping.keys(), str))],
        getOwnPropertyDescriptor(_, key) {
          const value = read(key);
          return value === undefined ? undefined : { value, enumerable: true, configurable: true };
        },
      },
    );
  }
}

/** A template spells every key as text, also one that is a number, a boolean or None. */
function itemAt(mapping: Dict, key: string): Value | undefined {
  const item = mapping.get(key);
  if (item !== undefined) return item;
  if (/^-?\d{1,15}$/.test(key)) return mapping.get(Number(key));
  if (!/^(-?\d|True$|False$|None$)/.test(key)) return undefined;
  return [...mapping].find(([candidate]) => str(candidate) === key)?.[1];
}
