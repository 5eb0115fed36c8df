import { BrineError, compare, isBytes, isDict, isList, numericValue, repr, typeName } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { LIMITS, TOO_DEEP } from '../limits';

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

  function write(item: Value, depth: number): string {
    if (!isList(item) && !isDict(item)) return scalarText(item, ensureAscii);
    if (depth >= LIMITS.depth) throw new BrineError(`cannot write JSON: ${TOO_DEEP}`);
    if (isList(item))
      return enclose(
        '[',
        item.map((child) => write(child, depth + 1)),
        ']',
        depth,
      );
    const members = entriesOf(item, sortKeys).map(
      ([key, child]) => keyText(key, ensureAscii) + colon + write(child, depth + 1),
    );
    return enclose('{', members, '}', depth);
  }

  function enclose(opener: string, parts: string[], closer: string, depth: number): string {
    if (step === null || parts.length === 0) return opener + parts.join(comma) + closer;
    const margin = `\n${step.repeat(depth)}`;
    return opener + margin + step + parts.join(comma + margin + step) + margin + closer;
  }

  return write(value, 0);
}

function entriesOf(mapping: Dict, sortKeys: boolean): [Value, Value][] {
  return sortKeys ? [...mapping].sort(([left], [right]) => compare(left, right)) : [...mapping];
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
  const quoted = JSON.stringify(text);
  if (!ensureAscii) return quoted;
  return quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
