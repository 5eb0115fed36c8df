import { BrineError } from '../errors';
import { repr } from '../values/print';

const LONGEST_SHOWN_PATTERN = 120;

/** A fault in a regex or a replacement template. */
export class PatternError extends BrineError {
  constructor(
    readonly reason: string,
    source: string,
    /** Where in the source the fault is. */
    readonly offset: number,
  ) {
    const shown = source.length > LONGEST_SHOWN_PATTERN ? `${source.slice(0, LONGEST_SHOWN_PATTERN)}...` : source;
    super(`${reason}, at character ${offset + 1} of the pattern ${repr(shown)}`);
  }
}

/** A reading position in a pattern. */
export class Scanner {
  offset = 0;

  constructor(readonly source: string) {}

  get isAtEnd(): boolean {
    return this.offset >= this.source.length;
  }

  /** The next code point, or nothing at the end. */
  next(): string {
    const code = this.source.codePointAt(this.offset);
    const character = code === undefined ? '' : String.fromCodePoint(code);
    this.offset += character.length;
    return character;
  }

  /** Moves past `text` if it comes next. */
  skip(text: string): boolean {
    const isNext = this.source.startsWith(text, this.offset);
    if (isNext) this.offset += text.length;
    return isNext;
  }

  /** Moves past what a sticky expression matches here. */
  take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.offset;
    const found = sticky.exec(this.source);
    if (found) this.offset = sticky.lastIndex;
    return found;
  }

  fault(reason: string, offset: number): PatternError {
    return new PatternError(reason, this.source, offset);
  }
}
