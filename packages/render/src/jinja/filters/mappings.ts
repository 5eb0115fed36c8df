import {
  BrineError,
  describeError,
  dict,
  equals,
  isDict,
  isList,
  isTruthy,
  storedKey,
  str,
  traverse,
} from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { dumpJson, parseJson } from '@brine/formats';
import { asString, checkItemCount, defined, iterate } from '@brine/jinja';
import { asEntries, asList, asMapping, type Filters } from './arguments';

export const mappingFilters: Filters = {
  traverse: [
    'key default? delimiter?',
    (value, [key = null, fallback = null, delimiter = ':']) => {
      const found = valueAt(defined(value), key, asString(delimiter));
      return found === undefined ? fallback : found;
    },
  ],
  set_dict_key_value: changingKey((_, value) => value),
  update_dict_key_value: changingKey((present, value) => {
    const mapping = asMapping(present ?? dict());
    for (const [key, item] of asEntries(value)) mapping.set(storedKey(mapping, key), item);
    return mapping;
  }),
  append_dict_key_value: changingKey((present, value) => extended(present, [value])),
  extend_dict_key_value: changingKey((present, value) => extended(present, [...iterate(value)])),
  compare_dicts: ['new', (value, [other]) => differences(asMapping(value), asMapping(other))],
  to_entries: [
    '',
    (value) =>
      Array.from(isList(value) ? value.entries() : asMapping(value), ([key, item]) => dict({ key, value: item })),
  ],
  from_entries: ['', fromEntries],
  json_query: ['expr', (value, [expression]) => query(value, asString(expression))],
};

/** The path is text with delimiters, a list of steps, or one index. */
function valueAt(root: Value, path: Value, delimiter: string): Value | undefined {
  if (typeof path === 'string') return traverse(root, path, delimiter);
  const steps = typeof path === 'number' ? [path] : iterate(path);
  return steps.length === 0 ? root : traverse(root, steps.map(str).join('\0'), '\0');
}

/** A filter that replaces the value at a path in place, making the mappings on the way, and gives back the whole. */
function changingKey(change: (present: Value, value: Value) => Value): Filters[string] {
  return [
    'keys value delimiter? ordered_dict?',
    (root, [path, value = null, delimiter = ':']) => {
      const steps = asString(path).split(asString(delimiter));
      const key = steps.pop() ?? '';
      const parent = steps.reduce(childMapping, asMapping(root));
      parent.set(key, change(parent.get(key) ?? null, value));
      return root;
    },
  ];
}

function childMapping(parent: Dict, key: string): Dict {
  const present = parent.get(key);
  if (isDict(present)) return present;
  const child = dict();
  parent.set(key, child);
  return child;
}

function extended(present: Value, items: readonly Value[]): Value[] {
  const list = asList(present ?? []);
  checkItemCount(list.length + items.length);
  for (const item of items) list.push(item);
  return list;
}

function differences(before: Dict, after: Dict): Dict {
  const changes = dict();
  for (const key of new Set([...after.keys(), ...before.keys()])) {
    const [old, current] = [before.get(key), after.get(key)];
    if (current === undefined) changes.set(key, dict({ new: '', old }));
    else if (old === undefined) changes.set(key, dict({ old: '', new: current }));
    else if (!equals(old, current)) changes.set(key, dict({ old, new: current }));
  }
  return changes;
}

function fromEntries(entries: Value): Dict {
  const mapping = dict();
  for (const entry of iterate(entries)) {
    const fields = new Map([...asEntries(entry)].map(([name, value]) => [str(name).toLowerCase(), value]));
    const key = [fields.get('key') ?? null, fields.get('name') ?? null].find(isTruthy);
    if (key !== undefined) mapping.set(key, fields.get('value') ?? null);
  }
  return mapping;
}

/** The library works on JavaScript's own objects, so the data goes there and back as JSON. */
async function query(data: Value, expression: string): Promise<Value> {
  const { search } = await import('jmespath');
  const plain: unknown = JSON.parse(dumpJson(defined(data)), (_, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !isList(value) ? Object.setPrototypeOf(value, null) : value,
  );
  try {
    return parseJson(JSON.stringify(search(plain, expression) ?? null), 'the result of json_query');
  } catch (cause) {
    throw new BrineError(`the JMESPath query '${expression}' failed: ${describeError(cause)}`, { cause });
  }
}
