import { BrineError, isTruthy, tuple, type Kwargs, type Value } from '@brine/core';
import { percentFormat } from '../formatting/percent';
import { prettyPrint } from '../formatting/pretty';
import { wrap } from '../formatting/wrap';
import { checkTextLength } from '../limits';
import type { Frame } from '../runtime/frame';
import { asInteger, asString, optionalString, type Bound, type Definitions } from '../values/arguments';
import { escapedText, Markup, safeIf } from '../values/markup';
import { toText } from '../values/printing';
import { capitalize, center, joinText, repeatText, replaceText, sliceText } from '../values/text';
import { splitLines, strip, textLength } from '../values/text';

export const TEXT_FILTERS: Definitions<Value, Value, Frame> = {
  string: ['', onText((text) => text)],
  lower: ['', onText((text) => text.toLowerCase())],
  upper: ['', onText((text) => text.toUpperCase())],
  capitalize: ['', onText(capitalize)],
  title: ['', onText((text) => text.replace(/[^-\s({[<]+/g, capitalize))],
  trim: ['chars?', onText((text, [characters]) => strip(text, optionalString(characters)))],
  center: ['width?', onText((text, [width = 80]) => center(text, asInteger(width)))],
  indent: ['width? first? blank?', onString(indent)],
  truncate: ['length? killwords? end? leeway?', onString(truncate)],
  wordwrap: ['width? break_long_words? wrapstring? break_on_hyphens?', onString(wordWrap)],
  wordcount: ['', (value) => toText(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0],
  replace: ['old new count?', replace],
  pprint: ['', prettyPrint],
  format,
};

/** A filter that turns any value into text first. Safe text stays safe. */
function onText(change: (text: string, args: Bound) => string) {
  return (value: Value, args: Bound) => safeIf(value instanceof Markup, change(toText(value), args));
}

/** A filter that refuses anything but text. */
function onString(change: (text: string, args: Bound) => string) {
  return (value: Value, args: Bound) =>
    value instanceof Markup ? new Markup(change(value.text, args)) : change(asString(value), args);
}

function indent(text: string, [width = 4, first = false, blank = false]: Bound): string {
  const prefix = typeof width === 'string' ? width : repeatText(' ', asInteger(width));
  const lines = splitLines(`${text}\n`);
  checkTextLength(text.length + lines.length * prefix.length);
  const isIndented = (line: string, index: number) => (index === 0 ? isTruthy(first) : line !== '' || isTruthy(blank));
  return lines.map((line, index) => (isIndented(line, index) ? prefix + line : line)).join('\n');
}

function truncate(text: string, [length = 255, killWords = false, end = '...', leeway = null]: Bound): string {
  const ending = asString(end);
  const room = asInteger(length) - textLength(ending);
  if (room < 0) throw new BrineError('the length to truncate to is less than that of the ending');
  if (textLength(text) <= asInteger(length) + asInteger(leeway ?? 5)) return text;
  const kept = sliceText(text, 0, room);
  const lastSpace = isTruthy(killWords) ? -1 : kept.lastIndexOf(' ');
  return (lastSpace < 0 ? kept : kept.slice(0, lastSpace)) + ending;
}

function wordWrap(text: string, [width = 79, breakLongWords = true, newline, breakOnHyphens = true]: Bound): string {
  const separator = optionalString(newline) ?? '\n';
  const options = {
    width: asInteger(width),
    breakLongWords: isTruthy(breakLongWords),
    breakOnHyphens: isTruthy(breakOnHyphens),
  };
  return joinText(
    splitLines(text).map((line) => joinText(wrap(line, options), separator)),
    separator,
  );
}

function replace(value: Value, [old = null, replacement = null, count]: Bound, { autoescape }: Frame): Value {
  const isSafe = autoescape && [value, old, replacement].some((part) => part instanceof Markup);
  const text = isSafe ? escapedText : toText;
  return safeIf(isSafe, replaceText(text(value), toText(old), text(replacement), asInteger(count ?? -1)));
}

function format(value: Value, args: readonly Value[], kwargs: Kwargs): Value {
  if (args.length > 0 && kwargs.size > 0) throw new BrineError('format takes plain or named arguments, not both');
  return percentFormat(toText(value), kwargs.size > 0 ? new Map(kwargs) : tuple(args));
}
