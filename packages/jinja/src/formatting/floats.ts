import { BrineError, floatText } from '@brine/core';
import { MOST_PLACES, scaledToInteger } from '../values/numbers';

/** A magnitude as Python writes it for the conversions `e`, `f` and `g`, their capitals, and `format`'s `''`. */
export function formatMagnitude(magnitude: number, type: string, precision: number | undefined, alternate: boolean) {
  if (precision !== undefined && precision > MOST_PLACES) throw new BrineError('the precision is too large');
  const text = inLowerCase(magnitude, type.toLowerCase(), precision, alternate);
  return type === type.toLowerCase() ? text : text.toUpperCase();
}

export function isNegative(value: number | bigint): boolean {
  return value < 0 || Object.is(value, -0);
}

export function fixed(magnitude: number, places: number, keepPoint = false): string {
  const digits = String(scaledToInteger(magnitude, places)).padStart(places + 1, '0');
  return withPoint(digits, digits.length - places, keepPoint);
}

function inLowerCase(magnitude: number, type: string, precision: number | undefined, alternate: boolean): string {
  if (!Number.isFinite(magnitude) || (type === '' && precision === undefined)) return floatText(magnitude);
  const places = precision ?? 6;
  if (type === 'f') return fixed(magnitude, places, alternate);
  if (type === 'e') return exponential(magnitude, places, alternate);

  const significant = Math.max(places, 1);
  const { exponent } = leadingDigits(magnitude, significant);
  const isFixed = exponent >= -4 && exponent < (type === '' ? significant - 1 : significant);
  const text = isFixed
    ? fixed(magnitude, significant - 1 - exponent, alternate)
    : exponential(magnitude, significant - 1, alternate);
  const trimmed = alternate ? text : text.replace(/(?:\.0*|(\.\d*[1-9])0+)(?=e|$)/, '$1');
  return type === '' && /^\d+$/.test(trimmed) ? `${trimmed}.0` : trimmed;
}

function exponential(magnitude: number, places: number, keepPoint: boolean): string {
  const { digits, exponent } = leadingDigits(magnitude, places + 1);
  return `${withPoint(digits, 1, keepPoint)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function leadingDigits(magnitude: number, count: number): { digits: string; exponent: number } {
  const exponent = Number(magnitude.toExponential(30).split('e')[1]);
  const digits = String(scaledToInteger(magnitude, count - 1 - exponent)).padEnd(count, '0');
  return { digits: digits.slice(0, count), exponent: exponent + digits.length - count };
}

function withPoint(digits: string, position: number, keepPoint: boolean): string {
  return position === digits.length && !keepPoint ? digits : `${digits.slice(0, position)}.${digits.slice(position)}`;
}
