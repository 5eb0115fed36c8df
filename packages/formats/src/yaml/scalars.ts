import { float, int, type Value } from '@brine/core';
import { LIMITS } from '../limits';

const WORDS = new Map<string, boolean | null>([
  ...spellings(true, ['yes', 'Yes', 'YES', 'true', 'True', 'TRUE', 'on', 'On', 'ON']),
  ...spellings(false, ['no', 'No', 'NO', 'false', 'False', 'FALSE', 'off', 'Off', 'OFF']),
  ...spellings(null, ['', '~', 'null', 'Null', 'NULL']),
]);
const LONGEST_WORD = 'false'.length;
const NUMBER_START = /^[-+.\d]/;
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** What text without quotes or a tag means to Salt: YAML 1.1, except that dates stay text and `0644` is 644. */
export function plainValue(text: string): Value {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!NUMBER_START.test(text) || text.length > LIMITS.digits) return text;
  if (INTEGER.test(text)) return integerValue(text) ?? text;
  return FLOAT.test(text) ? (floatValue(text) ?? text) : text;
}

/** Whether any reader of YAML 1.1, and not only Salt's, takes this for text when it has no quotes. */
export function readsAsText(text: string): boolean {
  if (NUMBER_START.test(text)) return !INTEGER.test(text) && !FLOAT.test(text) && !TIMESTAMP.test(text);
  return !WORDS.has(text) && text !== '<<' && text !== '=';
}

/** How each standard tag reads a scalar. A reader gives undefined for text that is not of its type. */
export const SCALAR_TAGS = new Map<string, (text: string) => Value | undefined>([
  ['!', plainValue],
  ['!!str', (text) => text],
  ['!!python/unicode', (text) => text],
  ['!!timestamp', (text) => text],
  ['!!null', () => null],
  ['!!bool', (text) => WORDS.get(text.toLowerCase()) ?? undefined],
  ['!!int', integerValue],
  ['!!float', floatValue],
  ['!!binary', (text) => new Uint8Array(Buffer.from(text, 'base64'))],
]);

function integerValue(text: string): Value | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  // Salt drops the zeros that lead an integer, but not those behind a sign: -010 is still octal.
  const written = /^0[^bx]/.test(text) ? text.replace(/^0+(?=.)/, '') : text;
  const digits = written.replace(/^[-+]|_/g, '').replace(/^0(?=\d)/, '0o');
  if (digits.length > LIMITS.digits || !/^(?:0b[01]+|0o[0-7]+|0x[\da-fA-F]+|\d+(?::\d+)*)$/.test(digits))
    return undefined;
  const size = digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return int(text.startsWith('-') ? -size : size);
}

function floatValue(text: string): Value | undefined {
  const digits = text.replace(/^[-+]|_/g, '').toLowerCase();
  const sign = text.startsWith('-') ? -1 : 1;
  if (/^\.?nan$/.test(digits)) return NaN;
  if (/^\.?inf$/.test(digits)) return sign * Infinity;
  if (!/^(?:\d+:)*(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(digits)) return undefined;
  const parts = digits.split(':').reverse();
  return float(sign * parts.reduce((sum, part, place) => sum + Number(part) * 60 ** place, 0));
}

function spellings<T>(value: T, words: string[]): [string, T][] {
  return words.map((word) => [word, value]);
}
