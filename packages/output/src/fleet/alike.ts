import { escapeRegex, isDict, isList, repr, type Value } from '@brine/core';

/** Stands for each minion's own id, in what several have alike but for that. */
export const OWN_ID = '<minion id>';

export interface Member {
  readonly minion: string;
}

export interface Alike<Item> {
  readonly members: [Item, ...Item[]];
  /** Turns a part of the first member's value into what holds for them all. */
  readonly shared: Generalise;
}

interface Generalise {
  (text: string): string;
  (value: Value): Value;
}

/** Groups the items whose values are equal, and then, of those left alone, the ones that differ only in their own ids. */
export function groupAlike<Item extends Member>(items: Iterable<Item>, valueOf: (item: Item) => Value): Alike<Item>[] {
  const equal = groupedBy(items, valueOf);
  const alone = equal.flatMap((members) => (members.length === 1 ? members : []));
  const similar = groupedBy(alone, (item) => hidingId(item.minion)(valueOf(item)));
  return [
    ...equal.filter(({ length }) => length > 1).map((members) => ({ members, shared: asItIs })),
    ...similar.map((members) => ({ members, shared: members.length > 1 ? hidingId(members[0].minion) : asItIs })),
  ].sort((a, b) => b.members.length - a.members.length);
}

function groupedBy<Item>(items: Iterable<Item>, valueOf: (item: Item) => Value): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    // V8 hashes a long text by its length alone, so as keys, a fleet's diffs would each be compared with all the others.
    // Loading node:crypto at the start would cost every command 4 ms.
    const key = process
      .getBuiltinModule('node:crypto')
      .createHash('sha256')
      .update(repr(valueOf(item)))
      .digest('base64');
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

function asItIs<T>(value: T): T {
  return value;
}

function hidingId(minion: string): Generalise {
  let asWord: RegExp | undefined;
  function hide(text: string): string;
  function hide(value: Value): Value;
  function hide(value: Value): Value {
    if (isList(value)) return value.map((item) => hide(item));
    if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [hide(key), hide(item)]));
    if (typeof value !== 'string' || !value.includes(minion)) return value;
    asWord ??= new RegExp(`(?<![A-Za-z0-9])${escapeRegex(minion)}(?![A-Za-z0-9])`, 'g');
    return value.replace(asWord, OWN_ID);
  }
  return hide;
}
