import { BrineError, equals, isTruthy, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { asInteger, operationsFrom, type Bound, type Definitions } from '../values/arguments';
import { sortedBy } from '../values/comparison';
import { iterate } from '../values/iteration';
import { toRepr } from '../values/printing';

const SEARCHES: Definitions<Value[], Value> = {
  count: ['value', (self, [value = null]) => self.filter((item) => equals(item, value)).length],
  index: ['value start? stop?', indexOf],
};

export const TUPLE_METHODS = operationsFrom(SEARCHES);

export const LIST_METHODS = operationsFrom<Value[], Value>({
  ...SEARCHES,
  append: ['value', inPlace((self, [value = null]) => checkItemCount(self.push(value)))],
  extend: ['items', inPlace(extend)],
  insert: ['index value', inPlace(insert)],
  remove: ['value', inPlace((self, args) => self.splice(indexOf(self, args), 1))],
  reverse: ['', inPlace((self) => self.reverse())],
  clear: ['', inPlace((self) => self.splice(0))],
  sort: ['key? reverse?', inPlace(sort)],
  pop: ['index?', pop],
  copy: ['', (self) => [...self]],
});

function inPlace(change: (self: Value[], args: Bound) => unknown) {
  return (self: Value[], args: Bound) => {
    change(self, args);
    return null;
  };
}

function indexOf(self: Value[], [value = null, start = 0, stop = self.length]: Bound): number {
  const skipped = self.length - self.slice(asInteger(start)).length;
  const index = self.slice(skipped, asInteger(stop)).findIndex((item) => equals(item, value));
  if (index < 0) throw new BrineError(`${toRepr(value)} is not in the list`);
  return skipped + index;
}

function extend(self: Value[], [source = null]: Bound): void {
  const items = [...iterate(source)];
  checkItemCount(self.length + items.length);
  for (const item of items) self.push(item);
}

function insert(self: Value[], [index, value = null]: Bound): void {
  checkItemCount(self.length + 1);
  self.splice(asInteger(index), 0, value);
}

function sort(self: Value[], [key = null, reverse = false]: Bound): void {
  if (key !== null) throw new BrineError("a list's sort() takes no key here; use the filter sort(attribute=...)");
  sortedBy(self, (item) => item, isTruthy(reverse)).forEach((item, index) => (self[index] = item));
}

function pop(self: Value[], [position = -1]: Bound): Value {
  const index = asInteger(position);
  const item = self.at(index);
  if (item === undefined) throw new BrineError(`cannot pop item ${index} from a list of ${self.length}`);
  self.splice(index, 1);
  return item;
}
