import { BrineError, isDict, isFloat, isList, Tuple, type Value } from '@brine/core';
import { checkTextLength } from '../limits';
import { describeMissing } from '../values/access';
import { asInteger, asNumber, wrongType } from '../values/arguments';
import { toDouble, truncated } from '../values/numbers';
import { textLength } from '../values/text';
import { characterAt, converted, formatDouble, formatInteger, formatText, type Spec } from './spec';

const FIELD = /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

type Group = string | undefined;

/** Python's `template % operand`. */
export function percentFormat(template: string, operand: Value): string {
  const values = operand instanceof Tuple ? operand : [operand];
  let used = 0;
  const next = (): Value => {
    const value = values[used++];
    if (value === undefined) throw new BrineError('the format has more fields than there are values');
    return value;
  };

  const size = (written: string) => (written === '*' ? asInteger(next()) : Number(written));
  let length = template.length;
  const expand = (field: string, key: Group, flags: string, width: Group, precision: Group, type: string) => {
    if (field === '%%') return '%';
    const spec = specFrom(flags, size(width ?? '0'), precision === undefined ? undefined : size(precision), type);
    const text = formatField(key === undefined ? next() : named(operand, key), spec);
    checkTextLength((length += text.length));
    return text;
  };
  const result = template.replace(FIELD, expand);
  // Python takes anything that can be indexed for a mapping, whose items need not all be used.
  const mayBeUnused = isDict(operand) || (isList(operand) && !(operand instanceof Tuple));
  if (used < values.length && !mayBeUnused) throw new BrineError('the format has fewer fields than there are values');
  return result;
}

function named(operand: Value, key: string): Value {
  if (!isDict(operand)) throw wrongType(`a mapping for %(${key})`, operand);
  const value = operand.get(key);
  if (value === undefined) throw new BrineError(describeMissing(operand, key));
  return value;
}

function specFrom(flags: string, width: number, precision: number | undefined, type: string): Spec {
  const isLeft = flags.includes('-') || width < 0;
  const padsWithZeros = flags.includes('0') && !isLeft && !'srac'.includes(type);
  return {
    fill: padsWithZeros ? '0' : ' ',
    align: padsWithZeros ? '=' : isLeft ? '<' : '>',
    sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '',
    alternate: flags.includes('#'),
    width: Math.abs(width),
    grouping: '',
    precision: precision === undefined ? undefined : Math.max(0, precision),
    type,
  };
}

function formatField(value: Value, spec: Spec): string {
  const { type } = spec;
  if (/[sra]/.test(type)) return formatText(converted(value, type), spec);
  if (/[diu]/.test(type)) return formatInteger(BigInt(truncated(asNumber(value))), spec);
  if (/[eEfFgG]/.test(type)) return formatDouble(toDouble(asNumber(value)), spec);
  if (/[oxX]/.test(type)) {
    if (isFloat(value)) throw wrongType(`an integer for %${type}`, value);
    return formatInteger(BigInt(asNumber(value)), spec);
  }
  if (type !== 'c') throw new BrineError(`'%${type}' is not a valid format; write a percent sign as %%`);
  const character = typeof value === 'string' && textLength(value) === 1 ? value : characterAt(asInteger(value));
  return formatText(character, { ...spec, precision: undefined });
}
