import { BrineError } from '@brine/core';

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|./gs;

/** Splits a line into words by a shell's rules for quotes and backslashes, and expands nothing. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [stray, space, singleQuoted, doubleQuoted, escaped, plain] of line.matchAll(PIECE)) {
    if (space !== undefined) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    const piece = singleQuoted ?? doubleQuoted?.replace(/\\(["\\])/g, '$1') ?? escaped ?? plain;
    if (piece === undefined) throw new BrineError(`the command has a ${stray} that nothing closes or follows`);
    word = (word ?? '') + piece;
  }
  return word === undefined ? words : [...words, word];
}

/** `word` as a shell reads it back unchanged. */
export function quoteWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
