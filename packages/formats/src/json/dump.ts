import { BrineError, compare, isBytes, isDict, isList, numericValue, repr, typeName } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { LIMITS, TOO_DEEP } from '../limits';

const MOST_KEYS_REMEMBERED = 256;
const NEEDS_ESCAPE = /[^ !#-[\]-~]/;

export interface JsonOptions {
  /** Spaces, or the text, for each level. Without it everything goes on one line. */
  readonly indent?: number | string | null | undefined;
  readonly sortKeys?: boolean | undefined;
  /** Escape all that is not ASCII. True by default, as in Python. */
  readonly ensureAscii?: boolean | undefined;
  /** What goes between items, and between a key and its value. */
  readonly separators?: readonly [string, string] | undefined;
}

/** What Python's `json.dumps` writes. Bytes are written as the UTF-8 text that they hold, as Salt does. */
export function dumpJson(value: Value, options: JsonOptions = {}): string {
  const { indent = null, sortKeys = false, ensureAscii = true } = options;
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = options.separators ?? [step === null ? ', ' : ',', ': '];

  // Keys repeat, as in the results of a run.
  const keyTexts = new Map<Value, string>();

  function labelOf(key: Value): string {
    let label = keyTexts.get(key);
    if (label === undefined) {
      label = keyText(key, ensureAscii) + colon;
      if (keyTexts.size < MOST_KEYS_REMEMBERED) keyTexts.set(key, label);
    }
    return label;
  }

  function write(item: Value, depth: number): string {
    if (!isList(item) && !isDict(item)) return scalarText(item, ensureAscii);
    if (depth >= LIMITS.depth) throw new BrineError(`cannot write JSON: ${TOO_DEEP}`);
    const parts: string[] = [];
    if (isList(item)) item.forEach((child) => parts.push(write(child, depth + 1)));
    else (sortKeys ? sorted(item) : item).forEach((child, key) => parts.push(labelOf(key) + write(child, depth + 1)));
    return isList(item) ? `[${enclosed(parts, depth)}]` : `{${enclosed(parts, depth)}}`;
  }

  function enclosed(parts: string[], depth: number): string {
    if (step === null || parts.length === 0) return parts.join(comma);
    const margin = `\n${step.repeat(depth)}`;
    return margin + step + parts.join(comma + margin + step) + margin;
  }

  return write(value, 0);
}

function sorted(mapping: Dict): Dict {
  return new Map([...mapping].sort(([left], [right]) => compare(left, right)));
}

function keyText(key: Value, ensureAscii: boolean): string {
  const text = scalarText(key, ensureAscii);
  return text.startsWith('"') ? text : `"${text}"`;
}

function scalarText(value: Value, ensureAscii: boolean): string {
  if (typeof value === 'string') return quote(value, ensureAscii);
  if (isBytes(value)) return quote(Buffer.from(value).toString(), ensureAscii);
  const isSpeltAsInJavaScript = value === null || typeof value === 'boolean';
  if (isSpeltAsInJavaScript || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (numericValue(value) === undefined) throw new BrineError(`cannot write a ${typeName(value)} here in JSON`);
  return repr(value);
}

function quote(text: string, ensureAscii: boolean): string {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  const quoted = JSON.stringify(text);
  if (!ensureAscii) return quoted;
  return quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
