import { BrineError, float, isBytes, isFloat, isTruthy, numericValue, type Value } from '@brine/core';
import { isNegative } from '../formatting/floats';
import { formatValue } from '../formatting/spec';
import { asInteger, asNumber, wrongType, type Bound, type Definitions } from '../values/arguments';
import { ARITHMETIC, negative, positive } from '../values/arithmetic';
import { Markup } from '../values/markup';
import { parseDouble, parseInteger, roundDouble, roundInteger, toDouble, truncated } from '../values/numbers';
import { defined } from '../values/undefined';

export const NUMBER_FILTERS: Definitions<Value, Value, unknown> = {
  abs: ['', (value) => (isNegative(asNumber(value)) ? negative(value) : positive(value))],
  int: ['default? base?', toInteger],
  float: ['default?', toFloat],
  round: ['precision? method?', round],
  filesizeformat: ['binary?', fileSize],
};

function textIn(value: Value): string | undefined {
  if (value instanceof Markup) return value.text;
  if (isBytes(value)) return Buffer.from(value).toString();
  return typeof value === 'string' ? value : undefined;
}

function numberIn(value: Value): number | bigint | undefined {
  const text = textIn(defined(value));
  return text === undefined ? numericValue(value) : parseDouble(text);
}

function toInteger(value: Value, [fallback = 0, base = 10]: Bound): Value {
  const text = textIn(value);
  const number = (text === undefined ? undefined : parseInteger(text, asInteger(base))) ?? numberIn(value);
  return typeof number === 'bigint' || (number !== undefined && Number.isFinite(number)) ? truncated(number) : fallback;
}

function toFloat(value: Value, [fallback = float(0)]: Bound): Value {
  const number = numberIn(value);
  return number === undefined ? fallback : float(toDouble(number));
}

function round(value: Value, [precision = 0, method = 'common']: Bound): Value {
  const number = asNumber(value);
  const places = asInteger(precision);
  if (method === 'common') {
    return isFloat(value) ? float(roundDouble(Number(number), places)) : roundInteger(BigInt(number), places);
  }
  if (method !== 'ceil' && method !== 'floor') throw new BrineError("the method must be 'common', 'ceil' or 'floor'");
  const scale = ARITHMETIC['**'](10, places);
  const scaled = asNumber(ARITHMETIC['*'](value, scale));
  return ARITHMETIC['/'](typeof scaled === 'bigint' ? scaled : truncated(Math[method](scaled)), scale);
}

function fileSize(value: Value, [binary = false]: Bound): string {
  const number = numberIn(value);
  if (number === undefined) throw wrongType('a number of bytes', value);
  const bytes = toDouble(number);
  const [base, prefixes, unit] = isTruthy(binary) ? [1024, 'KMGTPEZY', 'iB'] : [1000, 'kMGTPEZY', 'B'];
  if (bytes === 1) return '1 Byte';
  if (bytes < base) return `${truncated(bytes)} Bytes`;
  let power = 1;
  while (power < prefixes.length && bytes >= base ** (power + 1)) power++;
  return `${formatValue(float((base * bytes) / base ** (power + 1)), '.1f')} ${prefixes.charAt(power - 1)}${unit}`;
}
