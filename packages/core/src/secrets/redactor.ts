import type { Call } from '../calls';
import type { StateResult } from '../catalog';
import type { SentEvent } from '../events';
import { str } from '../values/print';
import { isBytes, isDict, isList, isTruthy, type Dict, type Value } from '../values/value';
import { textOf } from './leaves';
import { SHORTEST_PIECE } from './piece-finder';
import { MASK, type Secrets } from './secrets';

/** Brine's own fields of a state's result, which a secret can match only by chance. */
const BOOKKEEPING = new Set<Value>(['__run_num__', 'start_time', 'duration']);
/** How `changes` name a value and the one that replaces it. */
const SUCCESSIONS = [
  ['old', 'new'],
  ['before', 'after'],
] as const;

/** Copies data without its secrets. Use one for all that a job gives out, so that a key always gets the same name. */
export class Redactor {
  /** For each redacted key, the keys that it stands for, numbered. */
  readonly #keys = new Map<string, Map<Value, number>>();

  constructor(private readonly secrets: Secrets) {}

  value(value: Dict): Dict;
  value(value: Value): Value;
  value(value: Value): Value {
    return this.secrets.isEmpty ? value : this.#copy(value, new Map());
  }

  results(results: StateResult[]): StateResult[] {
    if (this.secrets.isEmpty) return results;
    return results.map(({ key, fields }) => ({ key: str(this.#key(key)), fields: this.value(fields) }));
  }

  calls(calls: readonly Call[]): Call[] {
    return calls.map(({ fun, args, kwargs }) => ({
      fun,
      args: args.map((value) => this.value(value)),
      kwargs: new Map(Array.from(kwargs, ([name, value]) => [str(this.#key(name)), this.value(value)])),
    }));
  }

  event({ tag, data, preload, jid }: SentEvent): SentEvent {
    return { tag: this.secrets.hide(tag), data: this.value(data), preload: preload && this.value(preload), jid };
  }

  #copy(value: Value, copies: Map<Value, Value>): Value {
    if (!isList(value) && !isDict(value)) return this.#scalar(value, MASK);
    const known = copies.get(value);
    if (known !== undefined) return known;
    if (isDict(value)) return this.#mapping(value, copies);
    const list: Value[] = [];
    copies.set(value, list);
    for (const item of value) list.push(this.#copy(item, copies));
    return list;
  }

  #mapping(mapping: Dict, copies: Map<Value, Value>): Dict {
    const copy: Dict = new Map();
    copies.set(mapping, copy);
    const isStateResult = mapping.has('__run_num__');
    for (const [key, item] of mapping) {
      if (!isStateResult) copy.set(this.#key(key), this.#copy(item, copies));
      else if (key === '__parent__') copy.set(key, this.#key(item));
      else copy.set(key, BOOKKEEPING.has(key) ? item : this.#copy(item, copies));
    }
    for (const [earlier, later] of SUCCESSIONS) {
      const next = mapping.get(later);
      const isNextSecret = !isList(next) && !isDict(next) && copy.get(later) !== next;
      if (isNextSecret && isTruthy(copy.get(earlier) ?? null)) copy.set(earlier, MASK);
    }
    return copy;
  }

  /** Keys that differ only in their secrets must stay apart, or an entry would be lost. */
  #key(key: Value): Value {
    const hidden = this.#scalar(key, MASK);
    if (hidden === key) return key;
    const namesakes = this.#keys.get(str(hidden)) ?? new Map<Value, number>();
    const number = namesakes.get(key) ?? namesakes.size + 1;
    this.#keys.set(str(hidden), namesakes.set(key, number));
    return number === 1 ? hidden : this.#scalar(key, MASK.replace('>', ` ${number}>`));
  }

  #scalar(value: Value, mask: string): Value {
    if (typeof value === 'string') return this.secrets.hide(value, mask);
    const text = textOf(value);
    if (text === undefined) return value;
    if (!isBytes(value)) return text.length >= SHORTEST_PIECE && this.secrets.has(text) ? mask : value;
    const hidden = this.secrets.hide(text, mask);
    return hidden === text ? value : Buffer.from(hidden, 'latin1');
  }
}
