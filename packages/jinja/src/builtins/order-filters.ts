import { BrineError, equals, isDict, isTruthy, tuple, type Dict, type Value } from '@brine/core';
import type { Frame } from '../runtime/frame';
import { wrongType, type Bound, type Definitions } from '../values/arguments';
import { order, sortedBy } from '../values/comparison';
import { Generator } from '../values/generator';
import { Group } from '../values/group';
import { iterate } from '../values/iteration';
import { lookUp, setEntry } from '../values/mappings';
import { pathReader } from './attribute-paths';
import { orMissing } from './sequence-filters';

type KeyOf = (item: Value) => Value;

export const ORDER_FILTERS: Definitions<Value, Value, Frame> = {
  sort: ['reverse? case_sensitive? attribute?', sort],
  dictsort: ['case_sensitive? by? reverse?', sortEntries],
  min: ['case_sensitive? attribute?', (value, args, frame) => extreme(value, args, frame, -1)],
  max: ['case_sensitive? attribute?', (value, args, frame) => extreme(value, args, frame, 1)],
  unique: ['case_sensitive? attribute?', unique],
  groupby: ['attribute default? case_sensitive?', groupBy],
};

function folded(read: KeyOf, caseSensitive: Value = false): KeyOf {
  if (isTruthy(caseSensitive)) return read;
  return (item) => {
    const key = read(item);
    return typeof key === 'string' ? key.toLowerCase() : key;
  };
}

function sort(value: Value, [reverse = false, caseSensitive, path]: Bound, frame: Frame): Value {
  const paths = typeof path === 'string' ? path.split(',') : [path];
  const readers = paths.map((each) => folded(pathReader(each, frame), caseSensitive));
  return sortedBy(iterate(value), (item) => readers.map((read) => read(item)), isTruthy(reverse));
}

function sortEntries(value: Value, [caseSensitive, by = 'key', reverse = false]: Bound, frame: Frame): Value {
  if (by !== 'key' && by !== 'value') throw new BrineError("dictsort sorts by 'key' or by 'value'");
  if (!isDict(value)) throw wrongType('a mapping', value);
  const keyOf = folded(pathReader(by === 'key' ? 0 : 1, frame), caseSensitive);
  return sortedBy(Array.from(value, tuple), keyOf, isTruthy(reverse));
}

function extreme(value: Value, [caseSensitive, path]: Bound, frame: Frame, direction: 1 | -1): Value {
  const keyOf = folded(pathReader(path, frame), caseSensitive);
  let best: Value | undefined;
  for (const item of iterate(value))
    if (best === undefined || order(keyOf(item), keyOf(best)) * direction > 0) best = item;
  return orMissing(best, frame);
}

function unique(value: Value, [caseSensitive, path]: Bound, frame: Frame): Value {
  const keyOf = folded(pathReader(path, frame), caseSensitive);
  const firstByKey: Dict = new Map();
  for (const item of iterate(value)) {
    frame.render.clock.check();
    const key = keyOf(item);
    if (lookUp(firstByKey, key) === undefined) setEntry(firstByKey, key, item);
  }
  return new Generator([...firstByKey.values()]);
}

function groupBy(value: Value, [path, fallback, caseSensitive]: Bound, frame: Frame): Value {
  const read = pathReader(path, frame, fallback);
  const keyOf = folded(read, caseSensitive);
  const runs: { first: Value; members: Value[] }[] = [];
  for (const item of sortedBy(iterate(value), keyOf, false)) {
    const run = runs.at(-1);
    if (run && equals(keyOf(run.first), keyOf(item))) run.members.push(item);
    else runs.push({ first: item, members: [item] });
  }
  return runs.map(({ first, members }) => new Group(read(first), members));
}
