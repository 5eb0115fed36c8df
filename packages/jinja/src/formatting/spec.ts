import { BrineError, isFloat, numericValue, typeName, type Value } from '@brine/core';
import { checkTextLength } from '../limits';
import { toDouble } from '../values/numbers';
import { toRepr, toText } from '../values/printing';
import { pad, sliceText } from '../values/text';
import { defined } from '../values/undefined';
import { formatMagnitude, isNegative } from './floats';

/** How to lay out one value: what follows the colon in `{:>8.2f}`, or the percent sign in `%8.2f`. */
export interface Spec {
  readonly fill: string;
  /** One of `<`, `>`, `^` and `=`, or empty for the type's own. */
  readonly align: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const RADIXES = new Map([
  ['b', 2],
  ['o', 8],
  ['x', 16],
  ['X', 16],
]);

/** Python's `format(value, text)`. */
export function formatValue(value: Value, text: string): string {
  if (text === '') return toText(value);
  const number = numericValue(value);
  const spec = parseSpec(text, number !== undefined);
  const { type, sign, alternate, grouping, align, precision } = spec;

  if (typeof value === 'string' && /^s?$/.test(type) && !sign && !alternate && !grouping && align !== '=') {
    return formatText(value, spec);
  }
  if (number !== undefined && !isFloat(value) && /^[bcdnoxX]?$/.test(type)) {
    if (precision !== undefined) throw new BrineError(`an integer's format cannot have a precision, as '${text}' has`);
    if (type === 'c') return formatText(characterAt(number), { ...spec, align: align || '>' });
    if (grouping !== ',' || /^d?$/.test(type)) return formatInteger(BigInt(number), spec);
  }
  if (number !== undefined && /^[eEfFgGn%]?$/.test(type)) return formatDouble(toDouble(number), spec);
  throw new BrineError(`the format '${text}' does not suit a value of type ${typeName(defined(value))}`);
}

/** `!s`, `!r` and `!a`, and the same letters after `%`. */
export function converted(value: Value, conversion: string): string {
  if (conversion === 's') return toText(value);
  if (conversion === 'r') return toRepr(value);
  if (conversion !== 'a') throw new BrineError(`unknown conversion '!${conversion}'`);
  return toRepr(value).replace(/[^ -~]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    if (hex.length <= 2) return `\\x${hex}`;
    return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
  });
}

export function characterAt(code: number | bigint): string {
  if (code < 0 || code > 0x10ffff) throw new BrineError(`no character has the code ${code}`);
  return String.fromCodePoint(Number(code));
}

export function formatText(text: string, spec: Spec): string {
  return aligned(spec.precision === undefined ? text : sliceText(text, 0, spec.precision), spec, '<');
}

export function formatInteger(value: bigint, spec: Spec): string {
  const radix = RADIXES.get(spec.type);
  checkTextLength(spec.precision ?? 0);
  const digits = (value < 0n ? -value : value).toString(radix).padStart(spec.precision ?? 0, '0');
  const prefix = signOf(value, spec) + (spec.alternate && radix ? `0${spec.type}` : '');
  return layOutNumber(prefix, spec.type === 'X' ? digits.toUpperCase() : digits, '', radix ? 4 : 3, spec);
}

export function formatDouble(value: number, spec: Spec): string {
  const { type, precision, alternate } = spec;
  const text =
    type === '%'
      ? `${formatMagnitude(Math.abs(value) * 100, 'f', precision, alternate)}%`
      : formatMagnitude(Math.abs(value), type === 'n' ? 'g' : type, precision, alternate);
  const whole = /^\d*/.exec(text)?.[0] ?? '';
  return layOutNumber(signOf(value, spec), whole, text.slice(whole.length), 3, spec);
}

function parseSpec(text: string, isNumber: boolean): Spec {
  const match = SPEC.exec(text);
  if (!match) throw new BrineError(`'${text}' is not a valid format`);
  const [, fill, align, sign = '', alternate, zero, width = '0', grouping = '', precision, type = ''] = match;
  return {
    fill: fill ?? zero ?? ' ',
    align: align ?? (zero && isNumber ? '=' : ''),
    sign,
    alternate: alternate !== undefined,
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
}

function signOf(value: number | bigint, { sign }: Spec): string {
  if (isNegative(value)) return '-';
  return sign === '-' ? '' : sign;
}

function layOutNumber(prefix: string, whole: string, rest: string, groupSize: number, spec: Spec): string {
  const { align, fill, grouping, width } = spec;
  checkTextLength(width);
  let digits = whole;
  if (grouping && whole) {
    // Padding zeros are grouped like any other digit.
    const room = align === '=' && fill === '0' ? width - prefix.length - rest.length : 0;
    digits = grouped(whole.padStart(room - Math.floor((room - 1) / (groupSize + 1)), '0'), groupSize, grouping);
  }
  if (align !== '=') return aligned(prefix + digits + rest, spec, '>');
  return prefix + pad(digits + rest, width - prefix.length, fill, (padding) => padding);
}

function grouped(digits: string, size: number, separator: string): string {
  const groups = [];
  for (let end = digits.length; end > 0; end -= size) groups.push(digits.slice(Math.max(0, end - size), end));
  return groups.reverse().join(separator);
}

function aligned(text: string, { align, width, fill }: Spec, usual: string): string {
  const side = align || usual;
  return pad(text, width, fill, (padding) => (side === '^' ? Math.floor(padding / 2) : side === '<' ? 0 : padding));
}
