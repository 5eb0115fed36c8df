import { BrineError, float, int, isBytes, isFloat, isInt, isList, numericValue } from '@brine/core';
import { tuple, Tuple, typeName, type Value } from '@brine/core';
import { percentFormat } from '../formatting/percent';
import { checkIntegerBits, checkItemCount, checkTextLength } from '../limits';
import { asNumber } from './arguments';
import { DictView } from './dict-view';
import { contains } from './iteration';
import { concatenate, Markup } from './markup';
import { bitLength, powerOf, quotientOf, toDouble } from './numbers';
import { repeatText } from './text';
import { defined } from './undefined';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

type Binary = (left: Value, right: Value) => Value;

/** An operator's meaning for numbers. `onFloats` also serves small ints, as long as its answer is one. */
interface NumericRule {
  readonly onFloats: (a: number, b: number) => number;
  readonly onInts: (a: bigint, b: bigint) => Value;
}

export const ARITHMETIC: Readonly<Record<ArithmeticOperator, Binary>> = {
  '+': operator('+', { onFloats: (a, b) => a + b, onInts: (a, b) => bounded(a + b) }, joined),
  '-': operator('-', { onFloats: (a, b) => a - b, onInts: (a, b) => bounded(a - b) }, difference),
  '*': operator('*', { onFloats: (a, b) => a * b, onInts: (a, b) => bounded(a * b) }, repeated),
  '/': divide,
  '//': operator('//', { onFloats: floorDivide, onInts: (a, b) => int((a - moduloOfInts(a, b)) / b) }),
  '%': operator('%', { onFloats: modulo, onInts: (a, b) => int(moduloOfInts(a, b)) }, formatted),
  '**': power,
};

export function negative(value: Value): Value {
  const number = asNumber(value);
  if (typeof number === 'bigint') return int(-number);
  return isFloat(value) ? float(-number) : 0 - number;
}

export function positive(value: Value): Value {
  const number = asNumber(value);
  return isFloat(value) ? value : number;
}

function operator(
  symbol: string,
  rule: NumericRule,
  onOthers?: (left: Value, right: Value) => Value | undefined,
): Binary {
  return (left, right) => {
    const a = numericValue(left);
    const b = numericValue(right);
    if (a === undefined || b === undefined) return onOthers?.(left, right) ?? mismatch(symbol, left, right);
    if (isFloat(left) || isFloat(right)) return float(rule.onFloats(toDouble(a), toDouble(b)));
    if (typeof a === 'number' && typeof b === 'number' && Math.abs(a) < 2 ** 50) {
      const result = rule.onFloats(a, b);
      // Adding zero turns -0, which no int is, into 0.
      if (Number.isSafeInteger(result)) return result + 0;
    }
    return rule.onInts(BigInt(a), BigInt(b));
  };
}

function mismatch(symbol: string, left: Value, right: Value): never {
  const types = `${typeName(defined(left))} and ${typeName(defined(right))}`;
  const isJoining = symbol === '+' && (typeof left === 'string' || typeof right === 'string');
  throw new BrineError(`cannot use '${symbol}' on ${types}${isJoining ? "; '~' joins any values as text" : ''}`);
}

function bounded(result: bigint): Value {
  checkIntegerBits(bitLength(result));
  return int(result);
}

function divisionByZero(): never {
  throw new BrineError('division by zero');
}

function divide(left: Value, right: Value): Value {
  const a = numericValue(left) ?? mismatch('/', left, right);
  const b = numericValue(right) ?? mismatch('/', left, right);
  if (b === 0) divisionByZero();
  if ((typeof a === 'number' && typeof b === 'number') || isFloat(left) || isFloat(right)) {
    return float(toDouble(a) / toDouble(b));
  }
  return float(quotientOf(BigInt(a), BigInt(b)));
}

function modulo(a: number, b: number): number {
  if (b === 0) divisionByZero();
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 === b < 0 ? rest : rest + b;
}

function floorDivide(a: number, b: number): number {
  if (b === 0) divisionByZero();
  const rest = a % b;
  const quotient = Math.round((a - rest) / b) - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
  return quotient === 0 ? 0 * (a / b) : quotient;
}

function moduloOfInts(a: bigint, b: bigint): bigint {
  return b === 0n ? divisionByZero() : ((a % b) + b) % b;
}

function power(left: Value, right: Value): Value {
  const base = numericValue(left) ?? mismatch('**', left, right);
  const exponent = numericValue(right) ?? mismatch('**', left, right);
  if (!isFloat(left) && !isFloat(right) && exponent >= 0) {
    const magnitude = Math.abs(Number(base));
    if (magnitude <= 1) return exponent === 0 ? 1 : BigInt(exponent) % 2n === 0n ? magnitude : base;
    checkIntegerBits((bitLength(BigInt(base)) - 1) * Number(exponent));
    return bounded(BigInt(base) ** BigInt(exponent));
  }
  const [a, b] = [toDouble(base), toDouble(exponent)];
  if (a === 0 && b < 0) divisionByZero();
  const result = powerOf(a, b);
  if (Number.isFinite(result) || !Number.isFinite(a + b)) return float(result);
  throw new BrineError(Number.isNaN(result) ? 'the power is not a real number' : 'the power is too large for a float');
}

function joined(left: Value, right: Value): Value | undefined {
  if (typeof left === 'string' && typeof right === 'string') {
    checkTextLength(left.length + right.length);
    return left + right;
  }
  if (isList(left) && isList(right) && left instanceof Tuple === right instanceof Tuple) {
    checkItemCount(left.length + right.length);
    return sameKind(left, left.concat(right));
  }
  if (isBytes(left) && isBytes(right)) {
    checkTextLength(left.length + right.length);
    return Buffer.concat([left, right]);
  }
  const isText = (value: Value) => typeof value === 'string' || value instanceof Markup;
  return isText(left) && isText(right) ? concatenate([left, right], true) : undefined;
}

function repeated(left: Value, right: Value): Value | undefined {
  const isCount = (value: Value) => isInt(value) || typeof value === 'boolean';
  const [sequence, times] = isCount(left) ? [right, left] : [left, right];
  if (!isCount(times)) return undefined;
  const count = Math.max(0, Number(numericValue(times)));
  if (typeof sequence === 'string') return repeatText(sequence, count);
  if (isBytes(sequence)) return Buffer.from(repeatText(Buffer.from(sequence).toString('latin1'), count), 'latin1');
  if (!isList(sequence)) return undefined;
  const length = sequence.length * count;
  checkItemCount(length);
  return sameKind(
    sequence,
    Array.from({ length }, (_, index) => sequence[index % sequence.length] ?? null),
  );
}

/** `a.keys() - b`. Python gives a set, in no particular order. */
function difference(left: Value, right: Value): Value | undefined {
  return left instanceof DictView ? left.items().filter((item) => !contains(right, item)) : undefined;
}

function formatted(left: Value, right: Value): Value | undefined {
  return typeof left === 'string' ? percentFormat(left, right) : undefined;
}

function sameKind(model: Value[], items: Value[]): Value[] {
  return model instanceof Tuple ? tuple(items) : items;
}
