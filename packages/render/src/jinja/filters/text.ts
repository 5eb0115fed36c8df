import {
  BrineError,
  float,
  int,
  isDict,
  isInt,
  isList,
  isTruthy,
  numericValue,
  repr,
  str,
  Tuple,
  type Dict,
  type Value,
} from '@brine/core';
import { asString, bindArguments, defined, iterate, wrongType } from '@brine/jinja';
import { joinPaths } from '../../shared/paths';
import type { Filters } from './arguments';

export const textFilters: Filters = {
  skip: ['', () => ''],
  quote: ['', (value) => shellQuote(isTruthy(value) ? asString(value) : '')],
  path_join(value, args, kwargs) {
    bindArguments('path_join', ['use_posixpath?'], [], kwargs);
    return joinPaths([value, ...args].map((part) => asString(part)));
  },
  contains_whitespace: ['', (value) => /\s/.test(asString(value))],
  is_hex: ['', (value) => typeof value === 'string' && /^[-+]?(0x_?)?[\da-f]+(_[\da-f]+)*$/i.test(value.trim())],
  to_bool: ['', toBoolean],
  to_num: ['', toNumber],
  str_to_num: ['', toNumber],
  human_to_bytes: [
    'default_unit? handle_metric?',
    (value, [unit = 'B', metric = false]) => sizeInBytes(str(value), asString(unit), isTruthy(metric)),
  ],
  to_snake_case: [
    '',
    (value) =>
      asString(value)
        .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=.)(?=\p{Lu}\p{Ll})/gsu, '_')
        .toLowerCase(),
  ],
  to_camelcase: [
    'uppercamel?',
    (value, [upper = false]) =>
      asString(value)
        .split('_')
        .map((word, index) =>
          index > 0 || isTruthy(upper) ? word.charAt(0).toUpperCase() + word.slice(1).toLowerCase() : word,
        )
        .join(''),
  ],
  mysql_to_dict: [
    'key',
    (value, [key = null]) =>
      rowsByKey(
        iterate(value).map((line) => asString(line)),
        key,
      ),
  ],
};

function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

function toBoolean(value: Value): boolean {
  if (typeof value === 'string') return ['yes', '1', 'true'].includes(value.toLowerCase());
  if (typeof value === 'boolean' || isInt(value)) return Number(numericValue(value)) > 0;
  // Salt asks only what can change for its length. A float, a tuple or an undefined value is false.
  return (isDict(value) || (isList(value) && !(value instanceof Tuple))) && isTruthy(value);
}

/** An int if the text reads as one, else a float, else the text. A float loses its fraction, as in Salt. */
function toNumber(value: Value): Value {
  if (typeof value !== 'string') {
    const number = numericValue(defined(value));
    if (number === undefined) throw wrongType('a string or a number', value);
    return typeof number === 'bigint' || !Number.isFinite(number) ? number : int(BigInt(Math.trunc(number)));
  }
  const digits = value.trim().replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?\d+$/.test(digits)) return int(BigInt(digits));
  if (/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(digits)) return float(Number(digits));
  if (/^[-+]?inf(inity)?$/i.test(digits)) return digits.startsWith('-') ? -Infinity : Infinity;
  return /^[-+]?nan$/i.test(digits) ? NaN : value;
}

/** What is no size counts as 0. `KB` is 1024 bytes, unless `metric`. */
function sizeInBytes(size: string, defaultUnit: string, metric: boolean): Value {
  const [, amount, written = ''] = /^(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)$/.exec(size.trim().toLowerCase()) ?? [];
  const unit = written || defaultUnit.toLowerCase();
  if (amount === undefined || !/^(b|[kmgtpezy](i?b)?)$/.test(unit)) return 0;
  const factor = (metric && unit.length === 2 ? 1000n : 1024n) ** BigInt('bkmgtpezy'.indexOf(unit.charAt(0)));
  return int(amount.includes('.') ? BigInt(Math.trunc(Number(amount) * Number(factor))) : BigInt(amount) * factor);
}

/** The rows of a table as the `mysql` client draws it. */
function rowsByKey(lines: readonly string[], key: Value): Dict {
  const [headers = [], ...rows] = lines
    .filter((line) => line !== '' && !line.startsWith('+'))
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return new Map(
    rows.map((cells) => {
      const row: Dict = new Map(headers.map((header, index) => [header, toNumber(cells[index] ?? '')]));
      const name = row.get(key);
      if (name === undefined) throw new BrineError(`the table has no column ${repr(key)}`);
      return [name, row];
    }),
  );
}
