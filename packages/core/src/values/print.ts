import { isBytes, isList, Opaque, Tuple, WholeFloat, type Value } from './value';

const NAMED_ESCAPES = new Map([
  ['\\', '\\\\'],
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
]);
const NEEDS_ESCAPE_IN_TEXT = /[\\'"]|(?! )[\p{C}\p{Z}]/gu;
const NEEDS_ESCAPE_IN_BYTES = /[\\'"]|[^ -~]/g;

/** Python's `str()`. */
export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof Opaque ? value.str() : repr(value);
}

/** Python's `repr()`. */
export function repr(value: Value): string {
  return reprWithin(value, []);
}

/** A float as Python prints it: `1.0`, `1e+16`, `1e-05`, `inf`. */
export function floatText(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function reprWithin(value: Value, enclosing: Value[]): string {
  if (typeof value === 'string') return quote(value, NEEDS_ESCAPE_IN_TEXT);
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : floatText(value);
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  if (value instanceof WholeFloat) return floatText(value.value);
  if (value instanceof Opaque) return value.repr();
  if (isBytes(value)) return `b${quote(Buffer.from(value).toString('latin1'), NEEDS_ESCAPE_IN_BYTES)}`;
  if (enclosing.includes(value)) return isList(value) ? '[...]' : '{...}';

  const within = [...enclosing, value];
  if (isList(value)) {
    const items = value.map((item) => reprWithin(item, within)).join(', ');
    return value instanceof Tuple ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
  }
  const entries = [...value].map(([key, item]) => `${reprWithin(key, within)}: ${reprWithin(item, within)}`);
  return `{${entries.join(', ')}}`;
}

function quote(text: string, needsEscape: RegExp): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(needsEscape, (character) => {
    if (character === '"' || character === "'") return character === mark ? `\\${mark}` : character;
    return NAMED_ESCAPES.get(character) ?? escapeCodePoint(character.codePointAt(0) ?? 0);
  });
  return mark + body + mark;
}

function escapeCodePoint(code: number): string {
  const hex = code.toString(16);
  if (code < 0x100) return `\\x${hex.padStart(2, '0')}`;
  return code < 0x10000 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}
