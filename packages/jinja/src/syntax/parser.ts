import type { BrineError } from '@brine/core';
import type { Tag } from '../extension';
import { LIMITS } from '../limits';
import { errorAt, type Source } from '../source';
import type { BlockStatement } from './ast';
import { tokenize, type Token, type TokenType } from './lexer';
import type { Syntax } from './options';

export type OperationKind = 'filter' | 'test';

/** What an environment adds to the fixed part of the language. */
export interface Grammar {
  readonly syntax: Syntax;
  readonly tags: ReadonlyMap<string, Tag<never>>;
  readonly operations: {
    has(kind: OperationKind, name: string): boolean;
    describeUnknown(kind: OperationKind, name: string): string;
  };
}

/** A cursor over a template's tokens, and what the grammar's rules note on the way. */
export class Parser {
  current: Token;
  readonly blocks = new Map<string, BlockStatement>();
  /** Each reading so far of a name that macros get implicitly. */
  readonly implicitNames: string[] = [];
  /** Filters and tests that do not exist. A condition takes its own off the list: they fail only if they are reached. */
  readonly unknownOperations: { at: Token; kind: OperationKind; name: string }[] = [];
  inLoop = false;

  private readonly tokens: Token[];
  private readonly end: Token;
  private index = 0;
  private depth = 0;

  constructor(
    source: Source,
    readonly grammar: Grammar,
  ) {
    this.tokens = tokenize(source, grammar.syntax);
    this.end = { type: 'end', text: '', value: null, source, offset: source.text.trimEnd().length };
    this.current = this.tokens[0] ?? this.end;
  }

  peek(): Token {
    return this.tokens[this.index + 1] ?? this.end;
  }

  next(): Token {
    const token = this.current;
    this.current = this.tokens[++this.index] ?? this.end;
    return token;
  }

  /** Whether this keyword or operator is next. */
  sees(text: string): boolean {
    const { current } = this;
    return current.text === text && (current.type === 'operator' || current.type === 'name');
  }

  seesA(type: TokenType): boolean {
    return this.current.type === type;
  }

  accept(text: string): boolean {
    if (!this.sees(text)) return false;
    this.next();
    return true;
  }

  acceptOneOf<Text extends string>(choices: readonly Text[]): Text | undefined {
    if (this.seesA('close')) return undefined;
    for (const choice of choices) if (this.accept(choice)) return choice;
    return undefined;
  }

  acceptPair(first: string, second: string): boolean {
    if (!this.sees(first) || this.peek().text !== second) return false;
    this.next();
    this.next();
    return true;
  }

  expect(text: string): Token {
    if (!this.sees(text)) throw this.unexpected(`'${text}'`);
    return this.next();
  }

  expectName(): Token {
    if (!this.seesA('name')) throw this.unexpected('a name');
    return this.next();
  }

  expectClose(): void {
    if (!this.seesA('close')) throw this.unexpected('the end of the tag');
    this.next();
  }

  /** Items with commas between them, and perhaps after, up to and including `closer`. */
  commaSeparated<T>(closer: string, parseItem: (parser: Parser) => T): T[] {
    const items: T[] = [];
    while (!this.accept(closer)) {
      items.push(parseItem(this));
      if (!this.accept(',') && !this.sees(closer)) throw this.unexpected(`',' or '${closer}'`);
    }
    return items;
  }

  /** Runs a rule that can come to hold itself. */
  nested<T>(rule: (parser: Parser) => T): T {
    if (++this.depth > LIMITS.nesting) throw errorAt(this.current, `nested more than ${LIMITS.nesting} levels deep`);
    const result = rule(this);
    this.depth--;
    return result;
  }

  unexpected(wanted: string): BrineError {
    const { type, text } = this.current;
    if (type === 'close') return errorAt(this.current, `expected ${wanted}, found the end of the tag`);
    return errorAt(this.current, `expected ${wanted}, found ${type === 'string' ? 'a string' : `'${text}'`}`);
  }
}
