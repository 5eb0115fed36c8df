import { float, int, type Value } from '@brine/core';
import { LIMITS } from '../limits';
import { errorAt, type Site } from '../source';

interface Literal {
  readonly text: string;
  readonly value: Value;
}

// The look-behind keeps `pairs.0.1` from holding a float.
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy;
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9]\d*(?:_\d+)*|0(?:_?0)*/iy;
const ESCAPE = /\\([0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const ESCAPE_LETTERS = '\\\'"abfnrtv';
const ESCAPED_CHARACTERS = '\\\'"\x07\b\f\n\r\t\v';

export function scanNumber(site: Site): Literal | undefined {
  const fraction = matchAt(FLOAT, site);
  if (fraction) return { text: fraction, value: float(Number(fraction.replaceAll('_', ''))) };
  const text = matchAt(INTEGER, site);
  if (!text) return undefined;
  if (text.length > LIMITS.integerBits / 4) throw errorAt(site, 'this number has too many digits');
  return { text, value: int(BigInt(text.replaceAll('_', ''))) };
}

export function scanString(site: Site, newline: string): Literal | undefined {
  const { text } = site.source;
  const quote = text[site.offset];
  if (quote !== '"' && quote !== "'") return undefined;
  let end = site.offset + 1;
  while (end < text.length && text[end] !== quote) end += text[end] === '\\' ? 2 : 1;
  if (end >= text.length) throw errorAt(site, 'this string is never closed');

  const written = text.slice(site.offset + 1, end);
  const body = newline === '\n' ? written : written.replaceAll('\n', newline);
  const value = body.includes('\\') ? body.replace(ESCAPE, (_, code: string) => unescaped(code, site)) : body;
  return { text: text.slice(site.offset, end + 1), value };
}

/** As in Python, an escape that means nothing keeps its backslash. */
function unescaped(code: string, site: Site): string {
  if (code === '\n') return '';
  if (/^[0-7]/.test(code)) return String.fromCharCode(parseInt(code, 8));
  if (code === 'N') throw errorAt(site, 'the escape \\N{name} is not supported; write \\uXXXX');
  if (!/^[xuU]/.test(code)) return ESCAPED_CHARACTERS[ESCAPE_LETTERS.indexOf(code)] ?? `\\${code}`;
  const point = parseInt(code.slice(1), 16);
  if (!(point <= 0x10ffff)) throw errorAt(site, `this string has a bad \\${code} escape; write a backslash as \\\\`);
  return String.fromCodePoint(point);
}

function matchAt(pattern: RegExp, { source, offset }: Site): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source.text)?.[0];
}
