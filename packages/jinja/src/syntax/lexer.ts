import type { Value } from '@brine/core';
import { errorAt, type Site, type Source } from '../source';
import { isSpace, stripEnd } from '../values/text';
import { scanNumber, scanString } from './literals';
import type { Delimiters, Syntax } from './options';

/** `print` and `tag` open a `{{` and a `{%`; `close` ends either. */
export type TokenType = 'text' | 'print' | 'tag' | 'close' | 'name' | 'operator' | 'string' | 'number' | 'end';

export interface Token extends Site {
  readonly type: TokenType;
  /** As written. */
  readonly text: string;
  /** What a string or number stands for. */
  readonly value: Value;
}

const ASCII_NAME = /[A-Za-z_]\w*(?![\w\x80-\uffff])/y;
const UNICODE_NAME = String.raw`[\p{XID_Start}_]\p{XID_Continue}*`;
const OPERATOR = /\*\*|\/\/|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y;
const LINE_END = /\s*(?:\n|$)/y;
const OPENERS = '([{';
const CLOSERS = ')]}';

export function tokenize(source: Source, syntax: Syntax): Token[] {
  return new Lexer(source, syntax).run();
}

class Lexer {
  private readonly tokens: Token[] = [];
  private readonly text: string;
  private position = 0;

  constructor(
    private readonly source: Source,
    private readonly syntax: Syntax,
  ) {
    const { text } = source;
    this.text = text.endsWith('\n') && !syntax.keepTrailingNewline ? text.slice(0, -1) : text;
  }

  run(): Token[] {
    const { tagStart, delimiters } = this.syntax;
    for (let found = this.exec(tagStart); found; found = this.exec(tagStart)) {
      const tag = delimiters[found.indexOf(found[0], 1) - 1];
      if (tag) this.scanTag(tag, found.index, found.index + found[0].length);
    }
    this.emitText(this.text.slice(this.position));
    return this.tokens;
  }

  private scanTag(tag: Delimiters, start: number, inside: number): void {
    const next = this.text[inside];
    const sign = next === '-' || next === '+' ? next : '';
    this.scanTextBefore(start, sign, tag.kind !== 'variable');
    this.position = inside + sign.length;
    const opening = { source: this.source, offset: start };

    if (tag.kind === 'comment') {
      this.skipComment(tag, opening);
    } else if (tag.kind === 'lineComment') {
      const end = this.text.indexOf('\n', this.position);
      this.position = end < 0 ? this.text.length : end;
    } else if (tag.kind === 'block' && this.exec(this.syntax.rawStart)) {
      this.position = this.syntax.rawStart.lastIndex;
      this.scanRaw(opening);
    } else {
      this.emit(tag.kind === 'variable' ? 'print' : 'tag', tag.start, null, start);
      this.scanCode(tag, opening);
    }
  }

  private scanTextBefore(end: number, sign: string, isBlock: boolean): void {
    let text = this.text.slice(this.position, end);
    if (sign === '-') {
      text = stripEnd(text);
    } else if (sign === '' && isBlock && this.syntax.lstripBlocks) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || this.position === 0 || this.text[this.position - 1] === '\n';
      if (startsLine && stripEnd(text.slice(lineStart)) === '') text = text.slice(0, lineStart);
    }
    this.emitText(text);
  }

  private skipComment({ end: closing }: Delimiters, opening: Site): void {
    const end = this.text.indexOf(closing, this.position);
    if (end < 0) throw errorAt(opening, `this comment is never closed with '${closing}'`);
    this.leaveTag(end + closing.length, end > this.position ? this.text[end - 1] : '', true);
  }

  private scanRaw(opening: Site): void {
    const found = this.exec(this.syntax.rawEnd);
    if (!found) throw errorAt(opening, "this 'raw' is never closed with 'endraw'");
    this.scanTextBefore(found.index, found[1] ?? '', true);
    this.leaveTag(found.index + found[0].length, found[2], true);
  }

  private leaveTag(end: number, sign: string | undefined, isBlock: boolean): void {
    this.position = end;
    if (sign === '-') this.skipSpace();
    else if (sign !== '+' && isBlock && this.syntax.trimBlocks && this.text[end] === '\n') this.position++;
  }

  private scanCode(tag: Delimiters, opening: Site): void {
    const brackets: Token[] = [];
    while (brackets.length > 0 || !this.scanClose(tag)) {
      if (this.skipSpace()) continue;
      if (this.position >= this.text.length) {
        const bracket = brackets.at(-1);
        throw errorAt(bracket ?? opening, `this '${bracket?.text ?? tag.start}' is never closed`);
      }
      const token = this.scanToken();
      if (token.type === 'operator') balance(brackets, token);
    }
  }

  private scanClose({ kind, end }: Delimiters): boolean {
    const start = this.position;
    if (kind === 'lineStatement') {
      if (!this.exec(LINE_END)) return false;
      this.position = LINE_END.lastIndex;
    } else {
      const first = this.text[start];
      const isSigned = (first === '-' || (first === '+' && kind === 'block')) && this.text.startsWith(end, start + 1);
      if (isSigned) this.leaveTag(start + 1 + end.length, first, kind === 'block');
      else if (this.text.startsWith(end, start)) this.leaveTag(start + end.length, '', kind === 'block');
      else return false;
    }
    this.emit('close', end, null, start);
    return true;
  }

  private scanToken(): Token {
    const name = this.match(ASCII_NAME);
    if (name) return this.take('name', name, null);
    const operator = this.match(OPERATOR);
    if (operator) return this.take('operator', operator, null);

    const site = { source: this.source, offset: this.position };
    const string = scanString(site, this.syntax.newline);
    if (string) return this.take('string', string.text, string.value);
    const number = scanNumber(site);
    if (number) return this.take('number', number.text, number.value);
    const word = this.match(new RegExp(UNICODE_NAME, 'uy'));
    if (word) return this.take('name', word, null);
    const character = String.fromCodePoint(this.text.codePointAt(site.offset) ?? 0);
    throw errorAt(site, `unexpected character '${character}'${adviceOn(character)}`);
  }

  private skipSpace(): boolean {
    const start = this.position;
    while (isSpace(this.text.charCodeAt(this.position))) this.position++;
    return this.position > start;
  }

  private exec(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.text);
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.position;
    return pattern.test(this.text) ? this.text.slice(this.position, pattern.lastIndex) : '';
  }

  private take(type: TokenType, text: string, value: Value): Token {
    this.position += text.length;
    return this.emit(type, text, value, this.position - text.length);
  }

  /** Text with other line endings goes line by line, so that offsets in the output still lead back to the source. */
  private emitText(text: string): void {
    const { newline } = this.syntax;
    let offset = this.position;
    for (const piece of newline === '\n' ? [text] : text.split(/(?<=\n)/)) {
      if (piece) this.emit('text', newline === '\n' ? piece : piece.replace('\n', newline), null, offset);
      offset += piece.length;
    }
  }

  private emit(type: TokenType, text: string, value: Value, offset: number): Token {
    const token = { type, text, value, source: this.source, offset };
    this.tokens.push(token);
    return token;
  }
}

function balance(brackets: Token[], token: Token): void {
  if (OPENERS.includes(token.text)) brackets.push(token);
  if (!CLOSERS.includes(token.text)) return;
  const opener = brackets.pop();
  const expected = opener && CLOSERS[OPENERS.indexOf(opener.text)];
  if (token.text === expected) return;
  throw errorAt(token, expected ? `expected '${expected}', found '${token.text}'` : `unexpected '${token.text}'`);
}

/** For what other languages and word processors bring into a template. */
function adviceOn(character: string): string {
  if (character === '&') return "; write 'and'";
  if (character === '!') return "; write 'not'";
  if (character === '?') return "; write 'A if CONDITION else B'";
  return '“”‘’'.includes(character) ? '; use straight quotes' : '';
}
