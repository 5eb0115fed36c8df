import { str, type Value } from '@brine/core';
import { errorAt } from '../source';
import type { ArithmeticOperator } from '../values/arithmetic';
import type { ComparisonOperator } from '../values/comparison';
import type { Application, Argument, ComparisonLink, Expression } from './ast';
import type { Token } from './lexer';
import type { OperationKind, Parser } from './parser';

type Rule = (parser: Parser) => Expression;

export const CONSTANTS: ReadonlyMap<string, Value> = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const IMPLICIT_NAMES = ['varargs', 'kwargs', 'caller'];
const COMPARISONS: readonly ComparisonOperator[] = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const SUMS: readonly ArithmeticOperator[] = ['+', '-'];
const PRODUCTS: readonly ArithmeticOperator[] = ['*', '/', '//', '%'];
const POWERS: readonly ArithmeticOperator[] = ['**'];

/** One expression, or several with commas, which make a tuple even without brackets. */
export function parseTuple(parser: Parser, parseItem: Rule = parseExpression): Expression {
  const at = parser.current;
  const first = parseItem(parser);
  if (!parser.sees(',')) return first;
  const items = [first];
  while (parser.accept(',') && !parser.seesA('close') && !parser.sees(')')) items.push(parseItem(parser));
  return { type: 'tuple', at, items };
}

export function parseExpression(parser: Parser): Expression {
  return parser.nested(parseConditional);
}

function parseConditional(parser: Parser): Expression {
  const unknownBefore = parser.unknownOperations.length;
  let result = parseOr(parser);
  while (parser.sees('if')) {
    const at = parser.next();
    const test = parseOr(parser);
    const alternate = parser.accept('else') ? parseExpression(parser) : undefined;
    result = { type: 'conditional', at, test, consequent: result, alternate };
    parser.unknownOperations.length = unknownBefore;
  }
  return result;
}

/** An expression that stops before an `if`. */
export function parseOr(parser: Parser): Expression {
  let left = parseAnd(parser);
  while (parser.sees('or')) left = { type: 'or', at: parser.next(), left, right: parseAnd(parser) };
  return left;
}

function parseAnd(parser: Parser): Expression {
  let left = parseNot(parser);
  while (parser.sees('and')) left = { type: 'and', at: parser.next(), left, right: parseNot(parser) };
  return left;
}

function parseNot(parser: Parser): Expression {
  if (!parser.sees('not')) return parseComparison(parser);
  return { type: 'not', at: parser.next(), operand: parser.nested(parseNot) };
}

function parseComparison(parser: Parser): Expression {
  const first = parseSum(parser);
  const links: ComparisonLink[] = [];
  while (true) {
    const at = parser.current;
    const operator = parser.acceptPair('not', 'in') ? 'not in' : parser.acceptOneOf(COMPARISONS);
    if (!operator) return links[0] ? { type: 'comparison', at: links[0].at, first, links } : first;
    links.push({ at, operator, operand: parseSum(parser) });
  }
}

function parseSum(parser: Parser): Expression {
  return parseArithmetic(parser, SUMS, parseConcatenation);
}

function parseConcatenation(parser: Parser): Expression {
  const first = parseProduct(parser);
  if (!parser.sees('~')) return first;
  const at = parser.current;
  const items = [first];
  while (parser.accept('~')) items.push(parseProduct(parser));
  return { type: 'concat', at, items };
}

function parseProduct(parser: Parser): Expression {
  return parseArithmetic(parser, PRODUCTS, parsePower);
}

/** Unlike Python's, Jinja's `**` groups to the left and binds less tightly than a sign. */
function parsePower(parser: Parser): Expression {
  return parseArithmetic(parser, POWERS, parseFiltered);
}

function parseArithmetic(parser: Parser, operators: readonly ArithmeticOperator[], parseOperand: Rule): Expression {
  let left = parseOperand(parser);
  while (true) {
    const at = parser.current;
    const operator = parser.acceptOneOf(operators);
    if (!operator) return left;
    left = { type: 'arithmetic', at, operator, left, right: parseOperand(parser) };
  }
}

function parseFiltered(parser: Parser): Expression {
  let input = parseSigned(parser);
  while (true) {
    if (parser.accept('|')) {
      const operation = parseFilter(parser);
      input = { type: 'filter', at: operation.at, input, operation };
    } else if (parser.accept('is')) {
      input = parseTest(parser, input);
    } else if (parser.sees('(')) {
      input = parseCall(parser, input);
    } else {
      return input;
    }
  }
}

function parseSigned(parser: Parser): Expression {
  if (!parser.sees('-') && !parser.sees('+')) return parsePostfix(parser);
  const at = parser.next();
  return { type: at.text === '-' ? 'negative' : 'positive', at, operand: parser.nested(parseSigned) };
}

function parsePostfix(parser: Parser): Expression {
  let target = parsePrimary(parser);
  while (true) {
    if (parser.accept('.')) target = parseDotted(parser, target);
    else if (parser.sees('[')) target = parseSubscript(parser, target);
    else if (parser.sees('(')) target = parseCall(parser, target);
    else return target;
  }
}

function parseDotted(parser: Parser, target: Expression): Expression {
  const at = parser.current;
  if (parser.seesA('number')) return { type: 'item', at, target, key: parsePrimary(parser) };
  return { type: 'attribute', at, target, name: parser.expectName().text };
}

function parseSubscript(parser: Parser, target: Expression): Expression {
  const at = parser.next();
  const bound = (): Expression =>
    parser.sees(':') || parser.sees(']') ? { type: 'literal', at, value: null } : parseExpression(parser);
  if (parser.sees(']')) throw parser.unexpected('an index or key');
  const start = bound();
  if (parser.accept(':')) {
    const stop = bound();
    parser.accept(':');
    const step = bound();
    parser.expect(']');
    return { type: 'slice', at, target, start, stop, step };
  }
  const items = [start];
  while (parser.accept(',')) items.push(parseExpression(parser));
  parser.expect(']');
  return { type: 'item', at, target, key: items.length > 1 ? { type: 'tuple', at, items } : start };
}

function parsePrimary(parser: Parser): Expression {
  const at = parser.current;
  if (at.type === 'name') return parseName(parser);
  if (at.type === 'number') return { type: 'literal', at, value: parser.next().value };
  if (at.type === 'string') {
    let value = '';
    while (parser.seesA('string')) value += str(parser.next().value);
    return { type: 'literal', at, value };
  }
  if (parser.accept('[')) return { type: 'list', at, items: parser.commaSeparated(']', parseExpression) };
  if (parser.accept('{')) return { type: 'dict', at, entries: parser.commaSeparated('}', parseEntry) };
  if (!parser.accept('(')) throw parser.unexpected('an expression');
  const inner: Expression = parser.sees(')') ? { type: 'tuple', at, items: [] } : parseTuple(parser);
  parser.expect(')');
  return inner;
}

function parseName(parser: Parser): Expression {
  const at = parser.next();
  const value = CONSTANTS.get(at.text);
  if (value !== undefined) return { type: 'literal', at, value };
  if (IMPLICIT_NAMES.includes(at.text)) parser.implicitNames.push(at.text);
  return { type: 'name', at, name: at.text };
}

function parseEntry(parser: Parser): [Expression, Expression] {
  const key = parseExpression(parser);
  parser.expect(':');
  return [key, parseExpression(parser)];
}

function parseCall(parser: Parser, callee: Expression): Expression {
  return { type: 'call', at: callee.at, callee, args: parseArguments(parser) };
}

function parseArguments(parser: Parser): Argument[] {
  if (!parser.accept('(')) return [];
  const args = parser.commaSeparated(')', parseArgument);
  const misplaced = args.find(({ kind }, index) => {
    const previous = args[index - 1]?.kind ?? 'positional';
    return previous === '**' || (kind === 'positional' && previous !== 'positional');
  });
  if (misplaced) throw errorAt(misplaced.value.at, 'arguments go in the order: plain, *list and name=value, **mapping');
  return args;
}

function parseArgument(parser: Parser): Argument {
  if (parser.accept('*')) return { kind: '*', value: parseExpression(parser) };
  if (parser.accept('**')) return { kind: '**', value: parseExpression(parser) };
  if (!parser.seesA('name') || parser.peek().text !== '=')
    return { kind: 'positional', value: parseExpression(parser) };
  const name = parser.next().text;
  parser.next();
  return { kind: 'keyword', name, value: parseExpression(parser) };
}

export function parseFilter(parser: Parser): Application {
  const { at, name } = parseOperationName(parser, 'filter');
  return { at, name, args: parseArguments(parser) };
}

function parseTest(parser: Parser, input: Expression): Expression {
  const isNegated = parser.accept('not');
  const { at, name } = parseOperationName(parser, 'test');
  if (parser.sees('is')) throw errorAt(parser.current, "tests cannot be chained with 'is'");
  const args: Argument[] = startsBareArgument(parser.current)
    ? [{ kind: 'positional', value: parser.nested(parsePostfix) }]
    : parseArguments(parser);
  const test: Expression = { type: 'test', at, input, operation: { at, name, args } };
  return isNegated ? { type: 'not', at, operand: test } : test;
}

/** A test takes one argument without brackets: `x is divisibleby 3`. */
function startsBareArgument({ type, text }: Token): boolean {
  if (type === 'name') return text !== 'else' && text !== 'or' && text !== 'and';
  return type === 'string' || type === 'number' || (type === 'operator' && (text === '[' || text === '{'));
}

function parseOperationName(parser: Parser, kind: OperationKind): { at: Token; name: string } {
  const at = parser.expectName();
  let name = at.text;
  while (parser.accept('.')) name += `.${parser.expectName().text}`;
  if (!parser.grammar.operations.has(kind, name)) parser.unknownOperations.push({ at, kind, name });
  return { at, name };
}
