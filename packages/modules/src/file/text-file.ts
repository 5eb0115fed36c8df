import { isUtf8 } from 'node:buffer';
import { BrineError, repr } from '@brine/core';

const BYTE_ORDER_MARK = '\ufeff';
const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
/** In Latin-1: what may be one UTF-8 character of several bytes, or else one byte that is not ASCII. */
const NOT_ASCII = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** A file's contents as an edit sees them, and the way back to bytes that disturbs nothing else. */
export class TextFile {
  /** All of it, with its line ends as they are. A byte that is not UTF-8 is a lone surrogate, as in Python. */
  readonly raw: string;
  /** The same with a plain newline for each line end, and no byte order mark. */
  readonly text: string;
  #lines: readonly string[] | undefined;

  constructor(readonly bytes: Buffer = Buffer.alloc(0)) {
    this.raw = decodeKeepingBytes(bytes);
    this.text = this.raw.slice(this.#mark.length).replaceAll('\r\n', '\n');
  }

  /** The lines of `text`, without their ends. */
  get lines(): readonly string[] {
    return (this.#lines ??= splitLines(this.text, '\n'));
  }

  get #mark(): string {
    return this.raw.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  }

  /** The bytes with these lines. A last line that has no newline gets none while it stays last. */
  withLines(lines: readonly string[]): Buffer {
    const hasBreak = (line: string): boolean => /[\r\n]/.test(line);
    const old = new Set(this.lines.filter(hasBreak));
    const broken = lines.find((line) => hasBreak(line) && !old.has(line));
    if (broken !== undefined) throw new BrineError(`${repr(broken)} cannot be one line, since it holds a line break`);
    const staysOpen = this.text !== '' && !this.text.endsWith('\n') && lines.at(-1) === this.lines.at(-1);
    return this.withText(lines.join('\n') + (staysOpen || lines.length === 0 ? '' : '\n'));
  }

  /** The bytes with this in place of `text`. Lines that stay keep their ends, and new ones end as most do. */
  withText(text: string): Buffer {
    if (text === this.text) return this.bytes;
    const body = this.raw.slice(this.#mark.length);
    return encodeKeepingBytes(this.#mark + (body.includes('\r\n') ? withEndsOf(body, text) : text));
  }
}

export function splitLines(text: string, end: string | RegExp = /\r?\n/): string[] {
  const lines = text.split(end);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

function withEndsOf(original: string, text: string): string {
  const old = original.split('\n').slice(0, -1);
  const usual = old.filter((line) => line.endsWith('\r')).length * 2 >= old.length ? '\r' : '';
  const lines = text.split('\n');
  const unended = lines.pop() ?? '';
  const bare = (line = ''): string => line.replace(/\r$/, '');
  // What the two share at their ends is paired off first, so that lines which repeat are not taken for each other.
  const tail: string[] = [];
  while (lines.length > 0 && old.length > 0 && bare(old.at(-1)) === lines.at(-1)) {
    tail.push(old.pop() ?? '');
    lines.pop();
  }
  const spellings = new Map<string, string[]>(old.map((line) => [bare(line), []]));
  for (const line of old.reverse()) spellings.get(bare(line))?.push(line);
  const head = lines.map((line) => spellings.get(line)?.pop() ?? bare(line) + usual);
  return [...head, ...tail.reverse(), unended].join('\n');
}

function decodeKeepingBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(NOT_ASCII, (found) => {
    const piece = Buffer.from(found, 'latin1');
    return isUtf8(piece) ? piece.toString() : String.fromCharCode(...[...piece].map((byte) => ESCAPE_BASE + byte));
  });
}

export function encodeKeepingBytes(text: string): Buffer {
  const pieces = text.split(ESCAPED_BYTE);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(piece))),
  );
}
