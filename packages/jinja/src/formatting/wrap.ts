import { BrineError } from '@brine/core';
import { sliceText, textLength } from '../values/text';

interface WrapOptions {
  readonly width: number;
  readonly breakLongWords: boolean;
  readonly breakOnHyphens: boolean;
}

/** One line as several, broken where Python's `textwrap` breaks it. */
export function wrap(text: string, options: WrapOptions): string[] {
  const { width, breakLongWords, breakOnHyphens } = options;
  if (width <= 0) throw new BrineError('the width to wrap at must be above zero');
  const pending = chunksOf(text, breakOnHyphens).reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && pending.at(-1)?.trim() === '') pending.pop();
    const line: string[] = [];
    let room = width;
    let chunk = pending.pop();
    for (; chunk !== undefined && textLength(chunk) <= room; chunk = pending.pop()) {
      line.push(chunk);
      room -= textLength(chunk);
    }
    if (chunk !== undefined) {
      const mustBreak = textLength(chunk) > width;
      const head = mustBreak && breakLongWords ? headOf(chunk, room, breakOnHyphens) : undefined;
      const taken = head ?? (mustBreak && line.length === 0 ? chunk : undefined);
      if (taken !== undefined) line.push(taken);
      if (taken !== chunk) pending.push(chunk.slice(taken?.length));
    }
    if (line.at(-1)?.trim() === '') line.pop();
    if (line.length > 0) lines.push(line.join(''));
  }
  return lines;
}

/** Runs of whitespace and words. A word may break after a hyphen between letters, and around a dash (`--`). */
function chunksOf(text: string, breakOnHyphens: boolean): string[] {
  const words = text.split(/([\t\n\v\f\r ]+)/).filter(Boolean);
  if (!breakOnHyphens) return words;
  const [letter, word, beforeDash] = ['[\\p{L}_]', '[\\p{L}\\p{N}_]', '[\\p{L}\\p{N}_!"\'&.,?]'];
  const afterHyphen = `(?<=${letter}-?${letter}-)(?=${letter}-?${letter})`;
  const aroundDash = `(?<=${beforeDash})(?=--+${word})|(?=${word})(?<=${beforeDash}--+)`;
  const breaks = new RegExp(`${afterHyphen}|${aroundDash}`, 'u');
  return words.flatMap((piece) => piece.split(breaks));
}

/** The part of an overlong word that goes on this line. */
function headOf(word: string, room: number, breakOnHyphens: boolean): string {
  const head = sliceText(word, 0, room);
  const hyphen = breakOnHyphens ? head.lastIndexOf('-') : -1;
  return hyphen > 0 && /[^-]/.test(head.slice(0, hyphen)) ? head.slice(0, hyphen + 1) : head;
}
