import { endOfMatch } from '../text';

/** A quoted text or bracketed collection that runs over several lines. `end` is undefined if it is never closed. */
export interface Span {
  readonly start: number;
  readonly end: number | undefined;
}

const INDENT = / */y;
const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_BREAK = /\r\n?|\n/y;
const DOCUMENT_MARKER = /(?:---|\.\.\.)(?![^ \t\r\n])/y;
const ENTRY_INDICATOR = /[-?:](?![^ \t\r\n])/y;
const PROPERTIES = /(?:[&!][^ \t\r\n,[\]{}]*[ \t]*){1,2}/y;
const ALIAS = /\*[\w-]+(?![^ \t\r\n,\]}])/y;
const BLOCK_HEADER = /[|>][-+\d]*/y;
const END_OF_PLAIN = /:(?![^ \t\r\n])|[ \t]#|[\r\n]|$/g;
const END_OF_PLAIN_IN_FLOW = /:(?![^ \t\r\n,[\]{}])|[ \t\r\n]#|[,[\]{}]|$/g;

/**
 * Salt's parser follows YAML 1.1, where brackets and quotes suspend the rules of indentation. js-yaml follows 1.2,
 * where they do not. This rewrites a text into one that js-yaml accepts, chiefly by putting each bracketed or quoted
 * value on one line. Characters are only ever replaced one for one, so the offsets that js-yaml reports hold for the
 * original, and that is where every scalar is read from.
 */
export class StrictLayout {
  readonly text: string;
  readonly spans: Span[] = [];
  private readonly pieces: string[] = [];
  private copied = 0;
  private at = 0;
  /** The column of the latest key or dash. */
  private parentColumn = -1;
  /** Whether lines indented past `parentColumn` continue a plain or block scalar. */
  private inScalar = false;
  /** Where the latest key or dash ends, while its value is still to come. */
  private valueFrom: number | undefined;

  constructor(private readonly original: string) {
    if (original.startsWith('\uFEFF')) this.at++;
    while (this.at < original.length) this.scanLine();
    this.text = this.pieces.join('') + original.slice(this.copied);
  }

  private scanLine(): void {
    const lineStart = this.at;
    if (this.skip(DOCUMENT_MARKER)) [this.parentColumn, this.inScalar] = [-1, false];
    this.skip(INDENT);
    const continuesScalar = this.inScalar && this.at - lineStart > this.parentColumn;
    if (!continuesScalar) while (this.scanNode(lineStart));
    this.skip(REST_OF_LINE);
    this.skip(LINE_BREAK);
  }

  /** Passes a dash, a key or a value, and tells whether more may follow on the line. */
  private scanNode(lineStart: number): boolean {
    this.skip(BLANKS);
    if (this.atEndOfLine()) return false;
    const column = this.at - lineStart;
    this.inScalar = false;
    if (!this.skip(ENTRY_INDICATOR)) {
      this.skip(PROPERTIES);
      if (this.atEndOfLine()) return false;
      this.closeGapBeforeValue(column);
      this.scanContent();
      this.skip(BLANKS);
      if (this.original[this.at] !== ':' || !this.skip(ENTRY_INDICATOR)) return false;
    }
    [this.parentColumn, this.inScalar, this.valueFrom] = [column, false, this.at];
    return true;
  }

  /** YAML 1.2 allows neither a `|` in its key's column nor a tab between a key and a bracket. */
  private closeGapBeforeValue(column: number): void {
    const { valueFrom = this.at } = this;
    this.valueFrom = undefined;
    const first = this.original.charAt(this.at);
    if (!'|>[{'.includes(first)) return;
    const gap = this.original.slice(valueFrom, this.at);
    const isFlushHeader = '|>'.includes(first) && column === this.parentColumn;
    if (isFlushHeader || !gap.includes('\n')) {
      this.replace(
        valueFrom,
        gap.replace(/#.*|\s/g, (blank) => ' '.repeat(blank.length)),
      );
    }
  }

  private scanContent(): void {
    const start = this.at;
    const first = this.original.charAt(start);
    if ('"\'[{'.includes(first)) {
      const closed = first === '[' || first === '{' ? this.scanFlow() : this.scanQuoted();
      if (!closed) this.spans.push({ start, end: undefined });
      else if (/[\r\n]/.test(this.original.slice(start, this.at))) this.spans.push({ start, end: this.at });
    } else if (!this.scanAlias()) {
      this.inScalar = true;
      if (!this.skip(BLOCK_HEADER)) this.skipTo(END_OF_PLAIN);
    }
    // YAML 1.2 wants a space before a comment.
    if (this.original[this.at] === '#') this.blankComment();
  }

  private scanFlow(): boolean {
    let depth = 0;
    while (this.at < this.original.length) {
      const start = this.at;
      const next = this.original.charAt(start);
      if (next === '"' || next === "'") this.scanQuoted();
      else if (next === '#') this.blankComment();
      else if (next === '*') this.scanAlias();
      else if ('[]{},:? \t\r\n'.includes(next)) {
        this.at++;
        if (next === '[' || next === '{') depth++;
        else if ((next === ']' || next === '}') && --depth === 0) return true;
        else if ('\t\r\n'.includes(next)) this.replace(start, ' ');
      } else if (!this.skip(PROPERTIES)) {
        this.skipTo(END_OF_PLAIN_IN_FLOW);
        // YAML 1.2 does not take a lone dash for text.
        if (next === '-' && this.at === start + 1) this.replace(start, '_');
        else this.joinLines(start);
      }
    }
    return false;
  }

  private scanQuoted(): boolean {
    const start = this.at;
    const quote = this.original[this.at++];
    // A doubled single quote is an escape.
    const isEscape = (): boolean =>
      quote === '"' ? this.original[this.at] === '\\' : this.original.startsWith("''", this.at);
    while (this.at < this.original.length) {
      if (isEscape()) this.at += 2;
      else if (this.original[this.at++] === quote) {
        this.joinLines(start);
        return true;
      }
    }
    return false;
  }

  /** Any other word with a star, such as the key of `*name: value` or a glob, goes by as a plain scalar. */
  private scanAlias(): boolean {
    if (this.skip(ALIAS)) return true;
    if (this.original[this.at] === '*') this.replace(this.at++, '_');
    return false;
  }

  private atEndOfLine(): boolean {
    return '#\r\n'.includes(this.original.charAt(this.at));
  }

  private blankComment(): void {
    const start = this.at;
    this.skip(REST_OF_LINE);
    this.replace(start, ' '.repeat(this.at - start));
  }

  private joinLines(start: number): void {
    this.replace(start, this.original.slice(start, this.at).replace(/[\r\n]/g, ' '));
  }

  private replace(start: number, replacement: string): void {
    this.pieces.push(this.original.slice(this.copied, start), replacement);
    this.copied = start + replacement.length;
  }

  private skip(pattern: RegExp): boolean {
    const start = this.at;
    this.at = endOfMatch(pattern, this.original, start);
    return this.at > start;
  }

  private skipTo(pattern: RegExp): void {
    pattern.lastIndex = this.at;
    this.at = pattern.exec(this.original)?.index ?? this.original.length;
  }
}
