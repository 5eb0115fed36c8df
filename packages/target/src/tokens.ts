import { BrineError, excerpt } from '@brine/core';

/** A piece of a target, which knows where it was written. */
export class Token {
  constructor(
    readonly text: string,
    private readonly origin: Origin,
    private readonly offset = 0,
  ) {}

  slice(start: number, end?: number): Token {
    return new Token(this.text.slice(start, end), this.origin, this.offset + start);
  }

  /** An error with a caret under this token. */
  fault(reason: string): BrineError {
    const { line, nodegroup } = this.origin;
    const subject = nodegroup === undefined ? 'the target' : `the nodegroup '${nodegroup}'`;
    const shown = excerpt(line.replace(/\s/g, ' '), this.offset + 1);
    return new BrineError([`${subject} is not valid: ${reason}`, ...shown].join('\n'));
  }
}

interface Origin {
  readonly line: string;
  readonly nodegroup: string | undefined;
}

/** A matcher's letter, and the delimiter that may follow that of a grain or pillar matcher. */
export const MATCHER_PREFIX = /^([A-Za-z])((?<=[GPIJ])\S)?@/;

const OPERATOR = /^(?:[()]|(?:and|or|not)(?![^\s()]))/;

export function wholeText(expression: string | readonly string[], nodegroup?: string): Token {
  const line = typeof expression === 'string' ? expression : expression.join(' ');
  return new Token(line, { line, nodegroup });
}

/** The words of a text, or the items of a list. Only an item can hold a space. */
export function wordsOf(expression: string | readonly string[], whole: Token): Token[] {
  if (typeof expression === 'string') {
    return Array.from(expression.matchAll(/\S+/g), ({ index, 0: word }) => whole.slice(index, index + word.length));
  }
  let next = 0;
  return expression.map((item) => {
    const start = next;
    next += item.length + 1;
    return whole.slice(start, start + item.length);
  });
}

/** Parts a word from the brackets and operators that touch it, as in `not(web1)`. */
export function tokensOf(word: Token): Token[] {
  const tokens: Token[] = [];
  for (let rest = word; rest.text !== '';) {
    const length = OPERATOR.exec(rest.text)?.[0].length ?? termLength(rest.text);
    tokens.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return tokens;
}

/** A term ends at the first `)` that is not its own: `E@web(1|2)` keeps its brackets. */
function termLength(text: string): number {
  const prefixLength = MATCHER_PREFIX.exec(text)?.[0].length ?? 0;
  let open = 0;
  for (const { index, 0: piece } of text.slice(prefixLength).matchAll(/\\.|\[[^[\]]*\]|[()]/g)) {
    if (piece === '(') open++;
    else if (piece === ')' && open-- === 0) return prefixLength + index;
  }
  return text.length;
}
