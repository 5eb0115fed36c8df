import type { LineWriter } from './line-writer';
import { readsAsText } from './scalars';

/** Where a scalar stands, which decides how it may be written. */
export interface TextSetting {
  /** The column of its continuation lines. */
  readonly indent: number;
  readonly inFlow: boolean;
  /** A key before its colon, which must stay on one line. */
  readonly isKey: boolean;
  readonly allowUnicode: boolean;
}

export const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;

const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_ASCII = /[^\n -~]/;
const SPACE_BESIDE_BREAK = / [\n\u2028\u2029]|[\n\u2028\u2029] /;
const NEVER_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;
const NOT_PLAIN_IN_FLOW = /[,?[\]{}:]/;
const ESCAPED = /["\\]|[^ -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const ESCAPED_FOR_ASCII = /["\\]|[^ -~]/gu;
const ESCAPE_LETTERS = '0abtnvfre"\\N_LP';
const LETTERED_CHARACTERS = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029';

/** Writes a string in the lightest style that reads back the same, choosing and folding as Salt's dumper does. */
export function writeText(out: LineWriter, text: string, setting: TextSetting): void {
  const needsEscapes = (setting.allowUnicode ? UNPRINTABLE : NOT_ASCII).test(text) || SPACE_BESIDE_BREAK.test(text);
  if (needsEscapes) writeDoubleQuoted(out, text, setting);
  else if (canBePlain(text, setting)) writePlain(out, text, setting);
  else writeSingleQuoted(out, text, setting);
}

export function writeDoubleQuoted(out: LineWriter, text: string, setting: TextSetting): void {
  const escaped = text.replace(setting.allowUnicode ? ESCAPED : ESCAPED_FOR_ASCII, escape);
  out.token('"');
  escaped.split(/(?<=[^ ]) (?!$)/).forEach((word, index) => {
    const folded = index > 0 && separate(out, setting);
    // A reader drops the spaces that start a line, unless the first is escaped.
    out.append(folded && word.startsWith(' ') ? `\\${word}` : word);
  });
  out.append('"');
}

function canBePlain(text: string, { inFlow }: TextSetting): boolean {
  if (LINE_BREAK.test(text) || NEVER_PLAIN.test(text)) return false;
  return !(inFlow && NOT_PLAIN_IN_FLOW.test(text)) && readsAsText(text);
}

function writePlain(out: LineWriter, text: string, setting: TextSetting): void {
  out.token('');
  writeWords(out, text, setting);
}

function writeSingleQuoted(out: LineWriter, text: string, setting: TextSetting): void {
  out.token("'");
  const linesAndBreaks = text.replaceAll("'", "''").split(/([\n\u2028\u2029]+)/);
  linesAndBreaks.forEach((part, index) => {
    if (index % 2 === 0) {
      writeWords(out, part, setting);
      return;
    }
    // A reader folds the first newline into a space, so it takes one more to keep them all.
    out.lineBreak(part.startsWith('\n') ? `\n${part}` : part);
    out.indentTo(setting.indent);
  });
  out.append("'");
}

/** Only a lone space can be folded: a reader would drop any beside it. */
function writeWords(out: LineWriter, text: string, setting: TextSetting): void {
  text.split(/(?<=[^ ]) (?=[^ ])/).forEach((word, index) => {
    if (index > 0) separate(out, setting);
    out.append(word);
  });
}

/** Writes a space, or in its place folds a line that has grown too long. Tells whether it folded. */
function separate(out: LineWriter, { isKey, indent }: TextSetting): boolean {
  const folds = out.isPastWidth && !isKey;
  if (folds) out.indentTo(indent);
  else out.append(' ');
  return folds;
}

function escape(character: string): string {
  const letter = ESCAPE_LETTERS[LETTERED_CHARACTERS.indexOf(character)];
  if (letter !== undefined) return `\\${letter}`;
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}
