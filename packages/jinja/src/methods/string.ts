import { BrineError, isDict, isTruthy, repr, Tuple, type Dict, type Value } from '@brine/core';
import { braceFormat } from '../formatting/braces';
import { characterAt } from '../formatting/spec';
import { checkTextLength } from '../limits';
import { asInteger, asString, operationsFrom, optionalString, wrongType } from '../values/arguments';
import type { Bound, Definition } from '../values/arguments';
import { iterate } from '../values/iteration';
import { optionalIndex } from '../values/slicing';
import { capitalize, center, joinText, pad, repeatText, replaceText, sliceText } from '../values/text';
import { splitLines, strip, stripEnd, stripStart, textLength } from '../values/text';
import { encode } from './encodings';
import { partition, partitionFromEnd, split, splitFromEnd } from './splitting';

export const STRING_METHODS = operationsFrom<string, Value>({
  split: ['sep? maxsplit?', split],
  rsplit: ['sep? maxsplit?', splitFromEnd],
  splitlines: ['keepends?', (self, [keepEnds = false]) => splitLines(self, isTruthy(keepEnds))],
  partition: ['sep', partition],
  rpartition: ['sep', partitionFromEnd],
  join: ['items', (self, [items = null]) => joinText(iterate(items).map(asString), self)],

  strip: ['chars?', (self, [characters]) => strip(self, optionalString(characters))],
  lstrip: ['chars?', (self, [characters]) => stripStart(self, optionalString(characters))],
  rstrip: ['chars?', (self, [characters]) => stripEnd(self, optionalString(characters))],
  removeprefix: ['prefix', (self, [prefix]) => removePrefix(self, asString(prefix))],
  removesuffix: ['suffix', (self, [suffix]) => removeSuffix(self, asString(suffix))],
  replace: ['old new count?', replace],
  translate: ['table', translate],
  maketrans: ['from to? remove?', makeTranslation],
  expandtabs: ['tabsize?', expandTabs],

  startswith: hasAffix((text, prefix) => text.startsWith(prefix)),
  endswith: hasAffix((text, suffix) => text.endsWith(suffix)),
  find: ['sub start? end?', (self, args) => find(self, args, 'indexOf')],
  rfind: ['sub start? end?', (self, args) => find(self, args, 'lastIndexOf')],
  index: ['sub start? end?', (self, args) => mustFind(self, args, 'indexOf')],
  rindex: ['sub start? end?', (self, args) => mustFind(self, args, 'lastIndexOf')],
  count: ['sub start? end?', count],

  lower: ['', (self) => self.toLowerCase()],
  upper: ['', (self) => self.toUpperCase()],
  casefold: ['', (self) => Array.from(self.toUpperCase(), (character) => character.toLowerCase()).join('')],
  capitalize: ['', capitalize],
  title: ['', title],
  swapcase: ['', (self) => self.replace(/\p{Cased}/gu, swapCase)],

  center: ['width fillchar?', (self, [width, fill]) => center(self, asInteger(width), asFill(fill))],
  ljust: ['width fillchar?', (self, [width, fill]) => pad(self, asInteger(width), asFill(fill), () => 0)],
  rjust: ['width fillchar?', (self, [width, fill]) => pad(self, asInteger(width), asFill(fill), (all) => all)],
  zfill: ['width', zeroFill],

  isalnum: ['', (self) => /^[\p{L}\p{N}]+$/u.test(self)],
  isalpha: ['', (self) => /^\p{L}+$/u.test(self)],
  isascii: ['', (self) => !/[\x80-\uffff]/.test(self)],
  isdecimal: ['', (self) => /^\p{Nd}+$/u.test(self)],
  isdigit: ['', (self) => /^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u.test(self)],
  isnumeric: ['', (self) => /^\p{N}+$/u.test(self)],
  isidentifier: ['', (self) => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(self)],
  isprintable: ['', (self) => !/(?! )[\p{C}\p{Z}]/u.test(self)],
  isspace: ['', (self) => self !== '' && stripStart(self) === ''],
  islower: ['', isLower],
  isupper: ['', isUpper],
  istitle: ['', (self) => /\p{Cased}/u.test(self) && title(self) === self],

  encode: ['encoding? errors?', encode],
  format: (self, args, kwargs) => braceFormat(self, args, (name) => kwargs.get(name)),
  format_map: ['mapping', (self, [mapping]) => braceFormat(self, [], (name) => asDict(mapping).get(name))],
});

export function isLower(text: string): boolean {
  return text === text.toLowerCase() && text !== text.toUpperCase();
}

export function isUpper(text: string): boolean {
  return text === text.toUpperCase() && text !== text.toLowerCase();
}

function asDict(value: Value = null): Dict {
  if (!isDict(value)) throw wrongType('a mapping', value);
  return value;
}

function asFill(value: Value = ' '): string {
  const fill = asString(value);
  if (textLength(fill) !== 1) throw new BrineError('the fill must be exactly one character');
  return fill;
}

function removePrefix(text: string, prefix: string): string {
  return text.startsWith(prefix) ? text.slice(prefix.length) : text;
}

function removeSuffix(text: string, suffix: string): string {
  return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
}

function replace(text: string, [old, replacement, limit = -1]: Bound): string {
  return replaceText(text, asString(old), asString(replacement), asInteger(limit));
}

function translate(text: string, [table]: Bound): string {
  const replacements = asDict(table);
  const pieces = iterate(text).map((character) => {
    const replacement = replacements.get(codeOf(character));
    if (typeof replacement === 'number') return characterAt(asInteger(replacement));
    return asString(replacement === undefined ? character : (replacement ?? ''));
  });
  return joinText(pieces, '');
}

function makeTranslation(_: string, [from = null, to, removed = '']: Bound): Dict {
  if (to === undefined) return new Map(Array.from(asDict(from), ([key, value]) => [codeOf(key), value]));
  const [sources, targets] = [iterate(from).map(codeOf), iterate(to).map(codeOf)];
  if (sources.length !== targets.length) throw new BrineError('maketrans needs two strings of the same length');
  const table: Dict = new Map(sources.map((code, index) => [code, targets[index] ?? null]));
  for (const character of iterate(removed)) table.set(codeOf(character), null);
  return table;
}

function codeOf(character: Value): Value {
  return typeof character === 'string' ? (character.codePointAt(0) ?? null) : character;
}

function expandTabs(text: string, [size = 8]: Bound): string {
  const width = asInteger(size);
  let total = 0;
  // Each tab ends at a stop, so only the text since the last tab or line break counts.
  return text.replace(/([^\t\n\r]*)(\t?)/g, (_, run: string, tab: string) => {
    const expanded = tab && width > 0 ? run + repeatText(' ', width - (textLength(run) % width)) : run;
    checkTextLength((total += expanded.length));
    return expanded;
  });
}

/** The part that a search's `start` and `end` select and how many characters precede it, or undefined if they cross. */
function window(text: string, start: Value = null, end: Value = null): { part: string; skipped: number } | undefined {
  if (start === null && end === null) return { part: text, skipped: 0 };
  const length = textLength(text);
  const absolute = (index: number) => (index < 0 ? Math.max(0, index + length) : index);
  const skipped = absolute(optionalIndex(start) ?? 0);
  const stop = Math.min(length, absolute(optionalIndex(end) ?? length));
  return skipped > stop ? undefined : { part: sliceText(text, skipped, stop), skipped };
}

function hasAffix(test: (text: string, affix: string) => boolean): Definition<string, Value> {
  return [
    'affix start? end?',
    (self, [affix = null, start, end]) => {
      const affixes = (affix instanceof Tuple ? affix : [affix]).map(asString);
      const part = window(self, start, end)?.part;
      return part !== undefined && affixes.some((candidate) => test(part, candidate));
    },
  ];
}

function find(text: string, [sought, start, end]: Bound, search: 'indexOf' | 'lastIndexOf'): number {
  const needle = asString(sought);
  const within = window(text, start, end);
  const index = within?.part[search](needle) ?? -1;
  return within && index >= 0 ? within.skipped + textLength(within.part.slice(0, index)) : -1;
}

function mustFind(text: string, args: Bound, search: 'indexOf' | 'lastIndexOf'): number {
  const index = find(text, args, search);
  if (index < 0) throw new BrineError(`${repr(asString(args[0]))} is not in the string`);
  return index;
}

function count(text: string, [sought, start, end]: Bound): number {
  const needle = asString(sought);
  const part = window(text, start, end)?.part;
  if (part === undefined) return 0;
  return needle === '' ? textLength(part) + 1 : part.split(needle).length - 1;
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function swapCase(letter: string): string {
  return isUpper(letter) ? letter.toLowerCase() : letter.toUpperCase();
}

function zeroFill(text: string, [width]: Bound): string {
  const sign = /^[+-]/.test(text) ? text.charAt(0) : '';
  return sign + pad(text.slice(sign.length), asInteger(width) - sign.length, '0', (all) => all);
}
