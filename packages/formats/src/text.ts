import { BrineError, type Place } from '@brine/core';
import { LIMITS } from './limits';

/** A text and the name that messages give it. */
export interface Source {
  readonly text: string;
  readonly file: string;
}

/** A fault at one spot in a text. Whoever generated the text can trace `offset` back to what produced it. */
export class TextError extends BrineError {
  constructor(
    message: string,
    { text, file }: Source,
    readonly offset: number,
  ) {
    super(message, { place: placeAt(text, offset, file), sourceLine: lineAround(text, offset) });
  }
}

/** The text of a UTF-8 file, without its byte-order mark. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new BrineError(`${file} is not UTF-8 text; save it as UTF-8`, { cause });
  }
}

export function placeAt(text: string, offset: number, file: string): Required<Place> {
  let line = 1;
  for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return { file, line, column: Math.max(offset - lineStart(text, offset), 0) + 1 };
}

export function lineNumberAt({ text, file }: Source, offset: number): number {
  return placeAt(text, offset, file).line;
}

/** Where the line that holds `offset` starts. A byte-order mark is no part of the first line. */
export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return start === 0 && text.startsWith('\uFEFF') ? 1 : start;
}

export function lineAround(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(lineStart(text, offset), end === -1 ? undefined : end).replace(/\r$/, '');
}

/** Where a sticky pattern's match at `offset` ends, or `offset` itself if there is none. */
export function endOfMatch(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

export function checkLength(source: Source, longest: number = LIMITS.length): void {
  if (source.text.length <= longest) return;
  throw new TextError(`the text has ${source.text.length} characters, and the limit is ${longest}`, source, 0);
}
