import { BrineError, isDict, tuple, type Dict, type Kwargs, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { describeMissing } from '../values/access';
import { operationsFrom, type Bound } from '../values/arguments';
import { DictView } from '../values/dict-view';
import { iterate } from '../values/iteration';
import { keyIn, lookUp, setEntry } from '../values/mappings';

export const DICT_METHODS = operationsFrom<Dict, Value>({
  get: ['key default?', get],
  keys: ['', (self) => new DictView(self, 'keys')],
  values: ['', (self) => new DictView(self, 'values')],
  items: ['', (self) => new DictView(self, 'items')],
  copy: ['', (self) => new Map(self)],
  update: (self, args, kwargs) => {
    update(self, args, kwargs);
    return null;
  },
  setdefault: ['key default?', setDefault],
  pop: ['key default?', pop],
  popitem: ['', popItem],
  clear: [
    '',
    (self) => {
      self.clear();
      return null;
    },
  ],
  fromkeys: ['keys value?', (_, args) => fromKeys(args)],
});

/** Takes what Python's `dict()` and `update` take: a mapping or a list of pairs, and then keywords. */
export function update(target: Dict, args: readonly Value[], kwargs: Kwargs): Dict {
  const [source = []] = args;
  if (args.length > 1) throw new BrineError(`expected one mapping or list of pairs, not ${args.length}`);
  for (const entry of isDict(source) ? source : iterate(source)) {
    const pair = iterate(entry);
    if (pair.length !== 2) throw new BrineError(`expected a pair of key and value, not ${pair.length} item(s)`);
    setEntry(target, pair[0] ?? null, pair[1] ?? null);
  }
  for (const [key, value] of kwargs) target.set(key, value);
  checkItemCount(target.size);
  return target;
}

export function fromKeys([keys = null, value = null]: Bound): Dict {
  const result: Dict = new Map();
  for (const key of iterate(keys)) setEntry(result, key, value);
  return result;
}

function get(self: Dict, [key = null, fallback = null]: Bound): Value {
  const value = lookUp(self, key);
  return value === undefined ? fallback : value;
}

function setDefault(self: Dict, [key = null, fallback = null]: Bound): Value {
  const value = lookUp(self, key);
  if (value !== undefined) return value;
  setEntry(self, key, fallback);
  return fallback;
}

function pop(self: Dict, [key = null, fallback]: Bound): Value {
  const value = lookUp(self, key);
  if (value === undefined) {
    if (fallback === undefined) throw new BrineError(describeMissing(self, key));
    return fallback;
  }
  self.delete(keyIn(self, key));
  return value;
}

function popItem(self: Dict): Value {
  const last = [...self].at(-1);
  if (!last) throw new BrineError('cannot pop from an empty mapping');
  self.delete(last[0]);
  return tuple(last);
}
