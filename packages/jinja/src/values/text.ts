import { checkItemCount, checkTextLength, LIMITS } from '../limits';

const SURROGATE = /[\ud800-\udfff]/;
/* eslint-disable no-control-regex -- Python ends a line at each of these. */
const LINE_BREAK = /\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/;
const AFTER_LINE_BREAK = /(?<=[\n\v\f\x1c-\x1e\x85\u2028\u2029]|\r(?!\n))/;
/* eslint-enable no-control-regex */

/** Python counts code points. A string that has none beyond 16 bits can stand as its own list of them. */
export function codePoints(text: string): string | string[] {
  return SURROGATE.test(text) ? charactersOf(text) : text;
}

export function charactersOf(text: string): string[] {
  checkItemCount(text.length);
  return Array.from(text);
}

export function textLength(text: string): number {
  return SURROGATE.test(text) ? text.replace(/[\u{10000}-\u{10ffff}]/gu, '.').length : text.length;
}

export function sliceText(text: string, start?: number, end?: number): string {
  const part = codePoints(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

/** Python's `str.isspace`, for a UTF-16 unit. */
export function isSpace(code: number): boolean {
  if (code <= 0x20) return code >= 0x1c || (code >= 0x09 && code <= 0x0d);
  return code === 0x85 || (code >= 0xa0 && code !== 0xfeff && /\s/.test(String.fromCharCode(code)));
}

export function stripStart(text: string, characters?: string): string {
  let start = 0;
  if (characters === undefined) {
    while (isSpace(text.charCodeAt(start))) start++;
  } else {
    for (const character of text) {
      if (!characters.includes(character)) break;
      start += character.length;
    }
  }
  return text.slice(start);
}

export function stripEnd(text: string, characters?: string): string {
  let end = text.length;
  while (end > 0) {
    const width = (text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    const isStripped = characters?.includes(text.slice(end - width, end)) ?? isSpace(text.charCodeAt(end - 1));
    if (!isStripped) break;
    end -= width;
  }
  return text.slice(0, end);
}

export function strip(text: string, characters?: string): string {
  return stripEnd(stripStart(text, characters), characters);
}

export function splitLines(text: string, keepEnds = false): string[] {
  const lines = text.split(keepEnds ? AFTER_LINE_BREAK : LINE_BREAK, LIMITS.items + 1);
  checkItemCount(lines.length);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

export function repeatText(text: string, count: number): string {
  if (count <= 0 || text === '') return '';
  checkTextLength(text.length * count);
  return text.repeat(count);
}

export function joinText(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((sum, part) => sum + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

/** Python's `str.replace`. A negative `count` means all. */
export function replaceText(text: string, old: string, replacement: string, count: number): string {
  const pieces = old === '' ? ['', ...charactersOf(text), ''] : text.split(old, LIMITS.items + 1);
  checkItemCount(pieces.length);
  if (count < 0 || count >= pieces.length - 1) return joinText(pieces, replacement);
  return joinText(pieces.slice(0, count + 1), replacement) + old + pieces.slice(count + 1).join(old);
}

/** Pads to `width`. `leftShare` says how much of the padding goes on the left. */
export function pad(text: string, width: number, fill: string, leftShare: (padding: number) => number): string {
  const padding = width - textLength(text);
  const left = leftShare(padding);
  return padding <= 0 ? text : repeatText(fill, left) + text + repeatText(fill, padding - left);
}

export function center(text: string, width: number, fill = ' '): string {
  return pad(text, width, fill, (padding) => Math.floor(padding / 2) + (padding & width & 1));
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  const [capital = '', ...spill] = first.toUpperCase();
  return capital + (spill.join('') + text.slice(first.length)).toLowerCase();
}
