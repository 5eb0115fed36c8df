import type { Call, Value } from '@brine/core';

export const SLOT_PREFIX = '__slot__:';

/** `__slot__:salt:grains.get(site).paths.label ~ -wing` */
export interface Slot {
  readonly call: Call;
  /** The dotted path into the answer. */
  readonly path: string | undefined;
  readonly suffix: string | undefined;
}

const HEAD = /^__slot__:salt:\s*([\w.]+)\s*\(/;
const TAIL = /^(?:\.([^~]+))?\s*(?:~(.*))?$/s;
const TOKEN = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|\\(.)|\s+|[^"'\\]/gsuy;

/** Undefined when `text` is not a well-formed slot. As in Salt, every argument is text. */
export function parseSlot(text: string): Slot | undefined {
  const [head, fun] = HEAD.exec(text) ?? [];
  if (head === undefined || fun === undefined) return undefined;
  const list = readArguments(text.slice(head.length));
  const tail = list && TAIL.exec(list.rest);
  if (!tail) return undefined;
  return { call: { fun, args: list.args, kwargs: list.kwargs }, path: tail[1]?.trim(), suffix: tail[2]?.trim() };
}

function readArguments(text: string): { args: Value[]; kwargs: Map<string, Value>; rest: string } | undefined {
  const args: Value[] = [];
  const kwargs = new Map<string, Value>();
  let key: string | undefined;
  let word: string | undefined;
  let gap = '';
  let depth = 0;
  for (const { 0: token, 1: doubleQuoted, 2: singleQuoted, 3: escaped, index } of text.matchAll(TOKEN)) {
    if (depth === 0 && (token === ',' || token === ')')) {
      if (key !== undefined) kwargs.set(key, word ?? '');
      else if (word !== undefined) args.push(word);
      if (token === ')') return { args, kwargs, rest: text.slice(index + 1) };
      key = word = undefined;
    } else if (depth === 0 && token === '=' && key === undefined && /^\w+$/.test(word ?? '')) {
      [key, word] = [word, undefined];
    } else if (token.trim() === '') gap = token;
    else {
      depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
      const piece = doubleQuoted?.replace(/\\(["\\])/g, '$1') ?? singleQuoted?.replace(/\\(['\\])/g, '$1');
      word = (word === undefined ? '' : word + gap) + (piece ?? escaped ?? token);
      gap = '';
    }
  }
  return undefined;
}
