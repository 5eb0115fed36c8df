import { BrineError, dict, didYouMean, isDict, isList, str, type Dict, type Value } from '@brine/core';
import type { Target, TargetType } from './target';
import { listTerm, parseTerm, type TermType } from './terms';
import { MATCHER_PREFIX, tokensOf, wholeText, wordsOf, type Token } from './tokens';

export interface TargetOptions {
  readonly type: TargetType;
  /** What parts the keys of a grain or pillar target. In a compound target each matcher has its own: `G|@a|b`. */
  readonly delimiter?: string | undefined;
  readonly nodegroups?: Dict | undefined;
}

// Each limit counts a nodegroup every time that it is used.
const MOST_CHARACTERS = 1_000_000;
const MOST_MATCHERS = 10_000;
const DEEPEST_NESTING = 32;

const DEFAULT_DELIMITER = ':';
const MATCHER_LETTERS: Readonly<Record<string, TermType | 'nodegroup'>> = {
  E: 'pcre',
  G: 'grain',
  I: 'pillar',
  J: 'pillar_pcre',
  L: 'list',
  N: 'nodegroup',
  P: 'grain_pcre',
  S: 'ipcidr',
};

/** Throws a `BrineError` that shows the target with a caret under the fault. A list holds ids, or a compound's words. */
export function parseTarget(expression: string | readonly string[], options: TargetOptions): Target {
  const { type, delimiter = DEFAULT_DELIMITER } = options;
  const expansion = new Expansion(options.nodegroups ?? dict());
  const whole = wholeText(expression);
  expansion.countText(whole);
  if (type === 'compound') return new CompoundParser(wordsOf(expression, whole), whole, expansion).parse();
  if (typeof expression !== 'string') {
    if (type === 'list') return listTerm(expression);
    throw new BrineError(`a target of type ${type} must be text, not a list`);
  }
  return type === 'nodegroup' ? expansion.nodegroup(whole) : parseTerm(type, whole, delimiter);
}

/**
 *     either  = both { "or" both }
 *     both    = operand { "and" operand | "not" operand }
 *     operand = "not" operand | "(" either ")" | matcher
 */
class CompoundParser {
  readonly #tokens: readonly Token[];
  readonly #end: Token;
  readonly #expansion: Expansion;
  #position = 0;

  constructor(words: readonly Token[], whole: Token, expansion: Expansion) {
    this.#tokens = words.flatMap(tokensOf);
    this.#end = whole.slice(whole.text.trimEnd().length, 0);
    this.#expansion = expansion;
  }

  parse(): Target {
    const target = this.#either();
    if (this.#next.text === ')') throw this.#next.fault("this ')' closes nothing");
    return target;
  }

  get #next(): Token {
    return this.#tokens[this.#position] ?? this.#end;
  }

  #skip(text: string): boolean {
    const isNext = this.#next.text === text;
    if (isNext) this.#position++;
    return isNext;
  }

  #either(): Target {
    const operands: [Target] = [this.#both()];
    while (this.#skip('or')) operands.push(this.#both());
    if (this.#next !== this.#end && this.#next.text !== ')') throw this.#next.fault("expected 'and' or 'or' here");
    return joined('or', operands);
  }

  #both(): Target {
    const operands: [Target] = [this.#operand()];
    while (this.#skip('and') || this.#next.text === 'not') operands.push(this.#operand());
    return joined('and', operands);
  }

  #operand(): Target {
    const token = this.#next;
    if (this.#skip('not')) return { kind: 'not', operand: this.#expansion.nested(token, () => this.#operand()) };
    if (this.#skip('(')) {
      const inner = this.#expansion.nested(token, () => this.#either());
      if (!this.#skip(')')) throw token.fault("this '(' is never closed");
      return inner;
    }
    if (token === this.#end) throw token.fault('it ends where something to match should come');
    if (['and', 'or', ')'].includes(token.text)) throw token.fault(`expected something to match, not '${token.text}'`);
    this.#position++;
    return this.#matcher(token);
  }

  #matcher(token: Token): Target {
    this.#expansion.countMatcher(token);
    const [prefix = '', letter, delimiter = DEFAULT_DELIMITER] = MATCHER_PREFIX.exec(token.text) ?? [];
    const type = letter === undefined ? 'glob' : MATCHER_LETTERS[letter];
    if (!type) throw token.fault(`${prefix} is none of the matchers ${Object.keys(MATCHER_LETTERS).join('@, ')}@`);
    const body = token.slice(prefix.length);
    return type === 'nodegroup' ? this.#expansion.nodegroup(body) : parseTerm(type, body, delimiter);
  }
}

function joined(kind: 'and' | 'or', operands: readonly [Target, ...Target[]]): Target {
  return operands.length === 1 ? operands[0] : { kind, operands };
}

/** Expands the nodegroups of one target, and keeps the whole within the limits. */
class Expansion {
  readonly #definitions: ReadonlyMap<string, Value>;
  readonly #enclosingGroups: string[] = [];
  #depth = 0;
  #characters = 0;
  #matchers = 0;

  constructor(nodegroups: Dict) {
    this.#definitions = new Map(Array.from(nodegroups, ([name, definition]) => [str(name), definition]));
  }

  countText(token: Token): void {
    this.#characters += token.text.length;
    if (this.#characters > MOST_CHARACTERS) throw token.fault(`a target is limited to ${MOST_CHARACTERS} characters`);
  }

  countMatcher(token: Token): void {
    if (++this.#matchers > MOST_MATCHERS) throw token.fault(`a target is limited to ${MOST_MATCHERS} matchers`);
  }

  nested(opening: Token, parse: () => Target): Target {
    if (++this.#depth > DEEPEST_NESTING) throw opening.fault(`it nests more than ${DEEPEST_NESTING} deep`);
    const target = parse();
    this.#depth--;
    return target;
  }

  nodegroup(name: Token): Target {
    const chain = this.#enclosingGroups;
    if (chain.includes(name.text)) throw name.fault(`a nodegroup holds itself: ${[...chain, name.text].join(' -> ')}`);
    const expression = this.#definitionOf(name);
    const whole = wholeText(expression, name.text);
    this.countText(whole);
    const words = wordsOf(expression, whole);
    chain.push(name.text);
    const target = plainGroup(words) ?? this.nested(name, () => new CompoundParser(words, whole, this).parse());
    chain.pop();
    return target;
  }

  #definitionOf(name: Token): string | string[] {
    const definition = this.#definitions.get(name.text);
    if (definition === undefined) {
      throw name.fault(`there is no nodegroup '${name.text}'${didYouMean(name.text, this.#definitions.keys())}`);
    }
    const items = isList(definition) ? definition : [definition];
    if (items.some((item) => item === null || isDict(item) || isList(item))) {
      throw name.fault(`the nodegroup '${name.text}' must be a compound target, or a list of ids or words`);
    }
    return isList(definition) ? definition.map(str) : str(definition);
  }
}

/** As in Salt, a nodegroup with no operator, prefix or `*` is a list of ids, or a regex if it looks like one. */
function plainGroup(words: readonly Token[]): Target | undefined {
  if (words.some(({ text }) => /\*|^\(*(?:[GPIJ].|[A-Za-z])@|^(?:and|or|not|[()])$/.test(text))) return undefined;
  const regex = words.find(({ text }) => /[()[\]{}\\?]/.test(text));
  if (!regex) return listTerm(words.flatMap(({ text }) => text.split(',')));
  return words.length === 1 ? parseTerm('pcre', regex, DEFAULT_DELIMITER) : undefined;
}
