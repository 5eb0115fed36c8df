import type { Scanner } from './scanner';

/** How characters are matched at one place in a pattern. */
export interface CharacterMode {
  readonly ascii: boolean;
  /** Set where case is ignored in only a part of a pattern, for which Node 20 has no flag. */
  readonly spellsOutCase: boolean;
}

const LAST_CODE_POINT = 0x10ffff;
const LAST_CASED_CODE_POINT = 0x1e943;

export const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

// Each is written to stand inside `[...]`, so the complements are spelt out.
const UNICODE_CATEGORIES: Readonly<Record<string, string>> = {
  d: '\\p{Nd}',
  D: '\\P{Nd}',
  s: '\\t-\\r\\x1c-\\x20\\x85\\p{Z}',
  S: '\\0-\\x08\\x0e-\\x1b!-\\x84\\x86-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\u{10ffff}',
  w: '\\p{L}\\p{N}_',
  W: '\\p{M}\\p{S}\\p{Z}\\p{C}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}\\u203f\\u2040\\u2054\\ufe33\\ufe34\\ufe4d-\\ufe4f\\uff3f',
};
const ASCII_CATEGORIES: Readonly<Record<string, string>> = {
  d: '\\d',
  D: '\\D',
  s: '\\t-\\r ',
  S: '\\0-\\x08\\x0e-\\x1f!-\\u{10ffff}',
  w: '\\w',
  W: '\\W',
};

/** The members of `\d`, `\s`, `\w` or a complement of one, given its letter. */
export function category(letter: string, { ascii }: CharacterMode): string {
  return (ascii ? ASCII_CATEGORIES : UNICODE_CATEGORIES)[letter] ?? '';
}

export function literal(character: string, mode: CharacterMode): string {
  const code = codeOf(character);
  return mode.spellsOutCase ? `[${range(code, code, mode)}]` : spelt(code);
}

/** Reads the one character that an escape stands for. The scanner is just past the backslash. */
export function readEscapedCharacter(scanner: Scanner): string {
  const start = scanner.offset - 1;
  const octal = scanner.take(/[0-7]{1,3}/y)?.[0];
  const hex = octal ? undefined : scanner.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y)?.[0].slice(1);
  if (octal ?? hex) {
    const code = octal ? parseInt(octal, 8) : parseInt(hex ?? '', 16);
    if (code > (octal ? 0xff : LAST_CODE_POINT)) throw scanner.fault('this character code is too large', start);
    return String.fromCodePoint(code);
  }
  const character = scanner.next();
  if (character === '') throw scanner.fault('nothing follows this backslash', start);
  if (character === 'N') throw scanner.fault('\\N{name} is not supported; write the character or its \\u code', start);
  const control = CONTROL_ESCAPES[character];
  if (control === undefined && /[a-z\d]/i.test(character)) throw scanner.fault(`bad escape \\${character}`, start);
  return control ?? character;
}

/** Reads and translates a set. The scanner is just past its `[`. */
export function readSet(scanner: Scanner, mode: CharacterMode): string {
  const start = scanner.offset - 1;
  const opening = scanner.skip('^') ? '[^' : '[';
  let members = '';
  do {
    if (scanner.isAtEnd) throw scanner.fault("this '[' is never closed", start);
    members += readRange(scanner, mode);
  } while (!scanner.skip(']'));
  return `${opening}${members}]`;
}

function readRange(scanner: Scanner, mode: CharacterMode): string {
  const start = scanner.offset;
  const low = readMember(scanner, mode);
  if (!scanner.take(/-(?=[^\]])/y)) return typeof low === 'string' ? low : range(low, low, mode);
  const high = readMember(scanner, mode);
  if (typeof low === 'number' && typeof high === 'number' && low <= high) return range(low, high, mode);
  throw scanner.fault(`bad character range ${scanner.source.slice(start, scanner.offset)}`, start);
}

/** A code point, or the members of a category. */
function readMember(scanner: Scanner, mode: CharacterMode): number | string {
  if (!scanner.skip('\\')) return codeOf(scanner.next());
  const letter = scanner.take(/[dsw]/iy)?.[0];
  return letter ? category(letter, mode) : codeOf(readEscapedCharacter(scanner));
}

function range(low: number, high: number, { ascii, spellsOutCase }: CharacterMode): string {
  let members = low === high ? spelt(low) : `${spelt(low)}-${spelt(high)}`;
  if (!spellsOutCase) return members;
  for (let code = low; code <= Math.min(high, ascii ? 0x7f : LAST_CASED_CODE_POINT); code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      const otherCode = codeOf(other);
      if (other.length === character.length && (otherCode < low || otherCode > high)) members += spelt(otherCode);
    }
  }
  return members;
}

function spelt(code: number): string {
  return `\\u{${code.toString(16)}}`;
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}
