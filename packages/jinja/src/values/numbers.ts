import { BrineError, int } from '@brine/core';
import { checkIntegerBits } from '../limits';
import { strip } from './text';

const BASE_PREFIXES = new Map([
  ['0b', 2],
  ['0o', 8],
  ['0x', 16],
]);
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/;

export function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return hex.length * 4 - (Math.clz32(parseInt(hex.charAt(0), 16)) - 28);
}

export function toDouble(value: number | bigint): number {
  const double = Number(value);
  if (typeof value === 'bigint' && !Number.isFinite(double)) throw new BrineError('too large an integer for a float');
  return double;
}

/** Python's `int()` of a number. */
export function truncated(value: number | bigint): number | bigint {
  if (typeof value === 'bigint') return value;
  if (!Number.isFinite(value)) throw new BrineError('an infinite or undefined float has no integer value');
  return int(BigInt(Math.trunc(value)));
}

/** Python's `int(text, base)`, or undefined where that fails. */
export function parseInteger(text: string, base: number): number | bigint | undefined {
  const [, sign, unsigned = ''] = /^([+-]?)(.*)$/s.exec(strip(text).toLowerCase()) ?? [];
  const announced = BASE_PREFIXES.get(unsigned.slice(0, 2));
  const hasPrefix = announced !== undefined && (base === 0 || base === announced);
  const radix = hasPrefix ? announced : base || 10;
  const written = hasPrefix ? unsigned.replace(/^.._?/, '') : unsigned;
  if (radix < 2 || radix > 36 || !/^\w+$/.test(written) || /^_|__|_$/.test(written)) return undefined;

  const digits = written.replaceAll('_', '');
  checkIntegerBits(digits.length * Math.log2(radix));
  let value = 0n;
  for (const character of digits) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    value = value * BigInt(radix) + BigInt(digit);
  }
  return int(sign === '-' ? -value : value);
}

/** Python's `float(text)`, or undefined where that fails. */
export function parseDouble(text: string): number | undefined {
  const bare = strip(text)
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (DECIMAL.test(bare)) return Number(bare);
  if (/^[+-]?inf(?:inity)?$/.test(bare)) return bare.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/.test(bare) ? NaN : undefined;
}

/**
 * `magnitude * 10 ** places`, to the nearest integer and the even one in a tie. It works on the float's exact value,
 * as Python does; `toFixed` breaks ties upwards and gives up at 1e21.
 */
export function scaledToInteger(magnitude: number | bigint, places: number): bigint {
  let [numerator, denominator] = asFraction(magnitude);
  if (places >= 0) numerator *= 10n ** BigInt(places);
  else denominator *= 10n ** BigInt(-places);
  const quotient = numerator / denominator;
  const twiceRest = (numerator % denominator) * 2n;
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

function asFraction(magnitude: number | bigint): [bigint, bigint] {
  if (typeof magnitude === 'bigint') return [magnitude, 1n];
  let doublings = 0n;
  let whole = magnitude;
  for (; !Number.isInteger(whole); doublings++) whole *= 2;
  return [BigInt(whole), 1n << doublings];
}

/** The float nearest to `x / y`, of ints that may be too large to be floats themselves. */
export function quotientOf(x: bigint, y: bigint): number {
  const shift = Math.max(0, 66 - bitLength(x) + bitLength(y));
  const scaled = x << BigInt(shift);
  // One more bit marks a remainder, so that rounding sees no tie where there is none.
  const remainderBit = scaled % y === 0n ? 0n : x < 0n === y < 0n ? 1n : -1n;
  const half = Math.floor(shift / 2);
  return toDouble((scaled / y) * 2n + remainderBit) / 2 / 2 ** half / 2 ** (shift - half);
}

/** V8's `**` is often wrong in the last digit (`10 ** -5`), so modest whole powers are worked out exactly. */
export function powerOf(base: number, exponent: number): number {
  const estimate = base === 1 ? 1 : base ** exponent;
  const isModest = Number.isInteger(exponent) && Math.abs(exponent) <= 400;
  if (!isModest || estimate === 0 || !Number.isFinite(estimate + base)) return estimate;
  const [top, bottom] = asFraction(base);
  const times = BigInt(Math.abs(exponent));
  return exponent < 0 ? quotientOf(bottom ** times, top ** times) : quotientOf(top ** times, bottom ** times);
}

/** No float has a digit further than this from the point. */
export const MOST_PLACES = 1100;

/** Python's `round(value, places)` for a float. */
export function roundDouble(value: number, places: number): number {
  if (!Number.isFinite(value) || value === 0) return value;
  const bounded = Math.max(-MOST_PLACES, Math.min(MOST_PLACES, places));
  return Math.sign(value) * Number(`${scaledToInteger(Math.abs(value), bounded)}e${-bounded}`);
}

/** Python's `round(value, places)` for an int. */
export function roundInteger(value: bigint, places: number): number | bigint {
  if (places >= 0) return int(value);
  if (-places > bitLength(value)) return 0;
  const magnitude = scaledToInteger(value < 0n ? -value : value, places) * 10n ** BigInt(-places);
  return int(value < 0n ? -magnitude : magnitude);
}
