import { randomBytes } from 'node:crypto';
import { BrineError, isTruthy, numericValue, repr, type Value } from '@brine/core';
import { asInteger, asString, checkTextLength, defined, iterate } from '@brine/jinja';
import { hexDigest, type TextOrBytes } from '../../shared/encoding';
import { sample } from '../../shared/sample';
import { strftime } from '../../shared/strftime';
import { asTextOrBytes, type FilterContext, type Filters } from './arguments';

const formatDate: Filters[string] = [
  'format?',
  (value, [format = '%Y-%m-%d'], context) => strftime(asDate(value, context), asString(format)),
];

const randomHash: Filters[string] = [
  'hash_type?',
  (value, [hashType = null], context) => {
    const drawn = BigInt(`0x${randomText(16, 'hex', context)}`);
    return hexDigest(isTruthy(hashType) ? asString(hashType) : 'md5', String(drawn % (BigInt(asSize(value)) + 1n)));
  },
];

/** The filters that may read the clock or draw a random number. */
export const volatileFilters: Filters = {
  strftime: formatDate,
  date_format: formatDate,
  random_hash: randomHash,
  rand_str: randomHash,
  random_str: [
    '',
    (value, _, context) => {
      const length = asSize(value);
      checkTextLength(length);
      return randomText(length, 'base64', context).slice(0, length);
    },
  ],
  gen_mac: [
    '',
    (prefix, _, context) => asString(prefix) + randomText(3, 'hex', context).toUpperCase().replace(/../g, ':$&'),
  ],
  random_sample: [
    'size seed?',
    (value, [size, seed], context) => sample(iterate(value), asSize(size), seedOf(seed, context)),
  ],
  random_shuffle: [
    'seed?',
    (value, [seed], context) => {
      const items = iterate(value);
      return sample(items, items.length, seedOf(seed, context));
    },
  ],
};

function asSize(value: Value | undefined): number {
  const size = asInteger(value);
  if (size < 0) throw new BrineError(`expected a size of 0 or more, not ${size}`);
  return size;
}

/** None or `now`, seconds since 1970, or a date such as `2024-05-01 12:30`, which is in local time. */
function asDate(value: Value, context: FilterContext): Date {
  if (value === null || value === 'now') return new Date(Number(context.draw(() => String(Date.now()))));
  const text = typeof value === 'string' ? value.trim() : String(numericValue(defined(value)));
  const [, day, time = '00:00'] = /^(\d{4}[-/]\d\d[-/]\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
  const date = new Date(day ? `${day.replaceAll('/', '-')}T${time}` : Number(text || NaN) * 1000);
  if (!Number.isNaN(date.getTime())) return date;
  throw new BrineError(`cannot read ${repr(value)} as a date; give None, seconds since 1970, or YYYY-MM-DD [HH:MM:SS]`);
}

function seedOf(seed: Value = null, context: FilterContext): TextOrBytes {
  return seed === null ? randomText(32, 'hex', context) : asTextOrBytes(seed);
}

function randomText(bytes: number, encoding: 'hex' | 'base64', { draw }: FilterContext): string {
  return draw(() => randomBytes(bytes).toString(encoding));
}
