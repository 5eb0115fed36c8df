import { BrineError, compare, isDict, isList, Opaque, type Dict, type Value } from '@brine/core';

/**
 * A mapping whose keys the `yaml` filter leaves in order, where it sorts those of any other. Salt has these for
 * `odict` and for a managed file's `context`, and the difference shows in the files that trees write.
 */
export class OrderedDict extends Map<Value, Value> {}

/** A copy in which every mapping is an `OrderedDict`. */
export function keepingKeyOrder(value: Value): Value {
  return copyOf(value, new Map(), {
    create: () => new OrderedDict(),
    entriesOf: (mapping) => mapping,
    leaf: (leaf) => leaf,
  });
}

/** A copy as the `yaml` filter writes it. As in Salt, what is no data is null, and that includes what is undefined. */
export function inYamlOrder(value: Value): Value {
  return copyOf(value, new Map(), {
    create: () => new Map(),
    entriesOf: (mapping) => (mapping instanceof OrderedDict ? mapping : sortedEntries(mapping)),
    leaf: (leaf) => (leaf instanceof Opaque ? null : leaf),
  });
}

interface CopyRules {
  create(): Dict;
  entriesOf(mapping: Dict): Iterable<[Value, Value]>;
  leaf(value: Value): Value;
}

/** What the original shares stays shared, which YAML writes as an anchor. */
function copyOf(value: Value, copies: Map<Value, Value>, rules: CopyRules): Value {
  if (!isList(value) && !isDict(value)) return rules.leaf(value);
  const known = copies.get(value);
  if (known !== undefined) return known;
  if (isList(value)) {
    const list: Value[] = [];
    copies.set(value, list);
    for (const item of value) list.push(copyOf(item, copies, rules));
    return list;
  }
  const mapping = rules.create();
  copies.set(value, mapping);
  for (const [key, item] of rules.entriesOf(value)) mapping.set(key, copyOf(item, copies, rules));
  return mapping;
}

function sortedEntries(mapping: Dict): Iterable<[Value, Value]> {
  try {
    return [...mapping].sort(([left], [right]) => compare(left, right));
  } catch (error) {
    // Keys of mixed types have no order, and stay as they are.
    if (error instanceof BrineError) return mapping;
    throw error;
  }
}
