import { BrineError, tuple, type Value } from '@brine/core';
import { checkItemCount } from '../limits';
import { asInteger, asString, type Bound } from '../values/arguments';
import { charactersOf, isSpace, stripStart } from '../values/text';

export function split(text: string, [separator = null, limit = -1]: Bound): string[] {
  const most = asInteger(limit);
  return separator === null ? splitOnSpace(text, most) : splitOn(text, asSeparator(separator), most);
}

export function splitFromEnd(text: string, [separator = null, limit]: Bound): string[] {
  const pieces = split(reversed(text), [separator === null ? null : reversed(asString(separator)), limit]);
  return pieces.map(reversed).reverse();
}

export function partition(text: string, [value]: Bound): Value {
  const separator = asSeparator(value);
  return tuple(around(text, separator, text.indexOf(separator)) ?? [text, '', '']);
}

export function partitionFromEnd(text: string, [value]: Bound): Value {
  const separator = asSeparator(value);
  return tuple(around(text, separator, text.lastIndexOf(separator)) ?? ['', '', text]);
}

export function reversed(text: string): string {
  return charactersOf(text).reverse().join('');
}

function around(text: string, separator: string, index: number): string[] | undefined {
  return index < 0 ? undefined : [text.slice(0, index), separator, text.slice(index + separator.length)];
}

function asSeparator(value: Value | undefined): string {
  const separator = asString(value);
  if (separator === '') throw new BrineError('the separator cannot be empty');
  return separator;
}

function splitOn(text: string, separator: string, most: number): string[] {
  const pieces = [];
  let start = 0;
  for (let end = text.indexOf(separator); end >= 0 && pieces.length !== most; end = text.indexOf(separator, start)) {
    checkItemCount(pieces.push(text.slice(start, end)));
    start = end + separator.length;
  }
  pieces.push(text.slice(start));
  return pieces;
}

export function splitOnSpace(text: string, most: number): string[] {
  const pieces: string[] = [];
  for (let rest = stripStart(text); rest !== '';) {
    let end = pieces.length === most ? rest.length : 0;
    while (end < rest.length && !isSpace(rest.charCodeAt(end))) end++;
    checkItemCount(pieces.push(rest.slice(0, end)));
    rest = stripStart(rest.slice(end));
  }
  return pieces;
}
