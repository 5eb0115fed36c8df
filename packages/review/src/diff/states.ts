import { isDict, isList, repr, str, type Dict, type Value } from '@brine/core';
import { diffArrays } from 'diff';
import type { Change, FieldChange } from './change';
import { showsChanges, WITHHELD } from './files';
import type { Outlined } from './outline';

const MOST_MOVES = 1000;
/** What may end up in a file whose changes are not to be shown. */
const FEEDS_FILE = /^(contents?|dataset|context|defaults|text|repl|value|key_values|encoded_data)(:|$)/;

export interface Outline {
  readonly states: readonly Outlined[];
  /** Whether a state of this SLS would be among them, if it were in the tree at all. */
  readonly covers: (sls: string) => boolean;
}

/** The states that were added, removed, changed or moved. */
export function compareStates(before: Outline, after: Outline): Change[] {
  const keyOf = keying(before.states, after.states);
  const byKey = ({ states }: Outline) => new Map(states.map((state) => [keyOf(state), state]));
  const [olds, news] = [byKey(before), byKey(after)];
  const changes: Change[] = [];
  for (const [key, state] of olds) {
    if (news.has(key) || !after.covers(state.sls)) continue;
    changes.push({ kind: 'state', verb: 'removed', name: titleOf(state, key), place: state.place, fields: [] });
  }
  for (const [key, state] of news) {
    const old = olds.get(key);
    if (!old && !before.covers(state.sls)) continue;
    const isShown = showsChanges(state.fields) && (!old || showsChanges(old.fields));
    const fields = compareFields(old?.fields ?? impliedByTitle(state), state.fields, '').map((each) =>
      isShown ? each : withheld(each),
    );
    if (old && fields.length === 0) continue;
    changes.push({
      kind: 'state',
      verb: old ? 'changed' : 'added',
      name: titleOf(state, key),
      place: state.place,
      fields,
    });
  }
  return [...changes, ...moves(olds, news)];
}

/** A state is known by its module and ID, and also by its name where `names` gives an ID several. */
function keying(...sides: (readonly Outlined[])[]): (state: Outlined) => string {
  const plain = ({ module, id }: Outlined): string => `${module}\0${id}`;
  const repeated = new Set<string>();
  for (const states of sides) {
    const seen = new Set<string>();
    for (const key of states.map(plain)) (seen.has(key) ? repeated : seen).add(key);
  }
  return (state) => (repeated.has(plain(state)) ? `${plain(state)}\0${str(state.name)}` : plain(state));
}

function titleOf({ module, fun, id }: Outlined, key: string): string {
  const [, , name] = key.split('\0');
  return `${module}.${fun}: ${id}${name === undefined ? '' : ` (${name})`}`;
}

function impliedByTitle({ fun, id, sls, fields }: Outlined): Dict {
  const implied: Dict = new Map([['(function)', fun]]);
  if (fields.get('name') === id) implied.set('name', id);
  return fields.has('(sls)') ? implied.set('(sls)', sls) : implied;
}

function withheld(change: FieldChange): FieldChange {
  if (!FEEDS_FILE.test(change.field)) return change;
  const mask = (value: Value | undefined) => (value === undefined ? undefined : WITHHELD);
  return { field: change.field, old: mask(change.old), new: mask(change.new) };
}

function compareFields(before: Dict, after: Dict, prefix: string): FieldChange[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [old, now, field] = [before.get(key), after.get(key), prefix + str(key)];
    if (isDict(old) && isDict(now)) return compareFields(old, now, `${field}:`);
    return old !== undefined && now !== undefined && isSame(old, now) ? [] : { field, old, new: now };
  });
}

/** Unlike Python's `==`, this tells `1` from `True` and `1.0`, as a file would. */
function isSame(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (isDict(left) && isDict(right)) return compareFields(left, right, '').length === 0;
  if (!isList(left) || !isList(right)) return repr(left) === repr(right);
  return left.length === right.length && left.every((item, index) => isSame(item, right[index] ?? null));
}

/** The fewest states whose moving explains the new order of those that both sides have. */
function moves(olds: ReadonlyMap<string, Outlined>, news: ReadonlyMap<string, Outlined>): Change[] {
  const [before, after] = [
    [...olds.keys()].filter((key) => news.has(key)),
    [...news.keys()].filter((key) => olds.has(key)),
  ];
  const parts = diffArrays(before, after, { maxEditLength: 2 * MOST_MOVES });
  if (!parts) return [{ kind: 'order', name: `more than ${MOST_MOVES} states`, after: 'other states than before' }];
  const moved = new Set(parts.flatMap(({ added, value }) => (added ? value : [])));
  const titleAt = (key = ''): string | undefined => {
    const state = news.get(key);
    return state && titleOf(state, key);
  };
  return after.flatMap((key, index) =>
    moved.has(key) ? { kind: 'order', name: titleAt(key) ?? '', after: titleAt(after[index - 1]) } : [],
  );
}
