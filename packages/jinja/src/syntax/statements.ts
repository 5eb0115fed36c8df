import { didYouMean } from '@brine/core';
import { errorAt } from '../source';
import type { Application, BlockStatement, Body, MacroDefinition, Statement } from './ast';
import { parseExpression, parseFilter, parseOr, parseTuple } from './expressions';
import { parseFrom, parseImport, parseInclude } from './imports';
import type { Token } from './lexer';
import type { Parser } from './parser';
import { namesIn, parseNewName, parseTarget } from './targets';

/** Reads from after the tag's name, which is `at`, up to the closing delimiter of its last part. */
type TagRule = (parser: Parser, at: Token) => Statement;

/** The tag whose body is being read, and the tags that may end that body. */
interface Enclosure {
  readonly opening: Token;
  readonly ends: readonly string[];
}

const TAGS = new Map<string, TagRule>([
  ['if', parseIf],
  ['for', parseFor],
  ['break', (parser, at) => parseLoopControl(parser, at, 'break')],
  ['continue', (parser, at) => parseLoopControl(parser, at, 'continue')],
  ['set', parseSet],
  ['do', (parser, at) => ({ type: 'do', at, value: parseTuple(parser) })],
  ['print', parsePrint],
  ['with', parseWith],
  ['filter', parseFilterBlock],
  ['autoescape', parseAutoescape],
  ['macro', parseMacro],
  ['call', parseCallBlock],
  ['include', parseInclude],
  ['import', parseImport],
  ['from', parseFrom],
  ['extends', (parser, at) => ({ type: 'extends', at, template: parseExpression(parser) })],
  ['block', parseBlock],
]);

export function parseTemplate(parser: Parser): Body {
  const body = parseStatements(parser);
  const [unknown] = parser.unknownOperations;
  if (unknown) throw errorAt(unknown.at, parser.grammar.operations.describeUnknown(unknown.kind, unknown.name));
  return body;
}

function parseStatements(parser: Parser, enclosure?: Enclosure): Body {
  const body: Statement[] = [];
  for (let at = parser.next(); at.type !== 'end'; at = parser.next()) {
    if (at.type === 'text') {
      body.push({ type: 'text', at, text: at.text });
      continue;
    }
    if (at.type === 'tag' && enclosure?.ends.includes(parser.current.text)) return body;
    body.push(at.type === 'print' ? { type: 'print', at, value: parseTuple(parser) } : parseTag(parser, enclosure));
    parser.expectClose();
  }
  if (!enclosure) return body;
  const { opening, ends } = enclosure;
  throw errorAt(opening, `this '${opening.text}' is never closed with '${ends.at(-1) ?? ''}'`);
}

/** Reads the end of the opening tag and the body, and stops at the name of one of `ends`. */
function parseBodyUntil(parser: Parser, opening: Token, ...ends: string[]): Body {
  parser.accept(':');
  parser.expectClose();
  return parser.nested(() => parseStatements(parser, { opening, ends }));
}

function parseBody(parser: Parser, opening: Token, end = `end${opening.text}`): Body {
  const body = parseBodyUntil(parser, opening, end);
  parser.next();
  return body;
}

/** For a body that decides afresh whether `break` may appear. */
function withLoopControl(parser: Parser, inLoop: boolean, parse: () => Body): Body {
  const outer = parser.inLoop;
  parser.inLoop = inLoop;
  const body = parse();
  parser.inLoop = outer;
  return body;
}

function parseTag(parser: Parser, enclosure: Enclosure | undefined): Statement {
  const at = parser.expectName();
  const statement = (TAGS.get(at.text) ?? parseDialectTag)(parser, at);
  if (statement) return statement;

  if (!/^(end|else$|elif$)/.test(at.text)) {
    const known = [...TAGS.keys(), ...parser.grammar.tags.keys(), ...(enclosure?.ends ?? [])];
    throw errorAt(at, `unknown tag '${at.text}'${didYouMean(at.text, known)}`);
  }
  if (!enclosure) throw errorAt(at, `unexpected '${at.text}': no tag is open here`);
  const { opening, ends } = enclosure;
  const { line } = opening.source.locate(opening.offset).place;
  throw errorAt(at, `unexpected '${at.text}': the '${opening.text}' on line ${line} needs '${ends.at(-1) ?? ''}'`);
}

function parseDialectTag(parser: Parser, at: Token): Statement | undefined {
  const tag = parser.grammar.tags.get(at.text);
  if (!tag) return undefined;
  if (tag.form === 'import') return { ...parseImport(parser, at), type: 'importTag', tag: at.text };
  parser.expect('as');
  if (tag.form === 'section') {
    parseExpression(parser);
    return { type: 'sectionTag', at, body: parseBody(parser, at, tag.end) };
  }
  const target = parseTarget(parser);
  const body = withLoopControl(parser, false, () => parseBody(parser, at, tag.end));
  return { type: 'captureTag', at, tag: at.text, target, body };
}

function parseIf(parser: Parser, at: Token): Statement {
  const unknownBefore = parser.unknownOperations.length;
  const branches = [];
  do {
    branches.push({ test: parseTuple(parser, parseOr), body: parseBodyUntil(parser, at, 'elif', 'else', 'endif') });
  } while (parser.accept('elif'));
  const otherwise = parser.next().text === 'else' ? parseBody(parser, at) : [];
  parser.unknownOperations.length = unknownBefore;
  return { type: 'if', at, branches, otherwise };
}

function parseFor(parser: Parser, at: Token): Statement {
  const target = parseTarget(parser);
  if (namesIn(target).includes('loop')) throw errorAt(target.at, "a loop's variable cannot be named 'loop'");
  parser.expect('in');
  const items = parseTuple(parser, parseOr);
  const filter = parser.accept('if') ? parseExpression(parser) : undefined;
  const recursive = parser.accept('recursive');
  const body = withLoopControl(parser, true, () => parseBodyUntil(parser, at, 'else', 'endfor'));
  const otherwise = parser.next().text === 'else' ? parseBody(parser, at) : [];
  return { type: 'for', at, target, items, filter, recursive, body, otherwise };
}

function parseLoopControl(parser: Parser, at: Token, type: 'break' | 'continue'): Statement {
  if (!parser.inLoop) throw errorAt(at, `'${type}' is outside a loop`);
  return { type, at };
}

function parseSet(parser: Parser, at: Token): Statement {
  const target = parseTarget(parser);
  if (parser.accept('=')) return { type: 'set', at, target, value: parseTuple(parser) };
  return { type: 'setBlock', at, target, filters: parsePipeline(parser), body: parseBody(parser, at) };
}

function parsePrint(parser: Parser, at: Token): Statement {
  const items = [parseExpression(parser)];
  while (parser.accept(',')) items.push(parseExpression(parser));
  return { type: 'print', at, value: { type: 'concat', at, items } };
}

function parseWith(parser: Parser, at: Token): Statement {
  const bindings = [];
  while (!parser.seesA('close')) {
    if (bindings.length > 0) parser.expect(',');
    const target = parseTarget(parser);
    parser.expect('=');
    bindings.push({ target, value: parseExpression(parser) });
  }
  return { type: 'with', at, bindings, body: parseBody(parser, at) };
}

function parseFilterBlock(parser: Parser, at: Token): Statement {
  const filters = [parseFilter(parser), ...parsePipeline(parser)];
  return { type: 'filterBlock', at, filters, body: parseBody(parser, at) };
}

function parsePipeline(parser: Parser): Application[] {
  const filters = [];
  while (parser.accept('|')) filters.push(parseFilter(parser));
  return filters;
}

function parseAutoescape(parser: Parser, at: Token): Statement {
  return { type: 'autoescape', at, enabled: parseExpression(parser), body: parseBody(parser, at) };
}

function parseMacro(parser: Parser, at: Token): Statement {
  const name = parseNewName(parser);
  return { type: 'macro', at, macro: parseMacroBody(parser, at, name, parseParameters(parser)) };
}

function parseCallBlock(parser: Parser, at: Token): Statement {
  const parameters = parser.sees('(') ? parseParameters(parser) : [];
  const call = parseExpression(parser);
  if (call.type !== 'call') throw errorAt(call.at, "'call' needs a call of a macro, with its brackets");
  return { type: 'callBlock', at, call, caller: parseMacroBody(parser, at, 'caller', parameters) };
}

function parseParameters(parser: Parser): MacroDefinition['parameters'] {
  parser.expect('(');
  const names = new Set<string>();
  let needsDefault = false;
  return parser.commaSeparated(')', () => {
    const at = parser.current;
    const name = parseNewName(parser);
    if (names.has(name)) throw errorAt(at, `the parameter '${name}' is repeated`);
    names.add(name);
    const fallback = parser.accept('=') ? parseExpression(parser) : undefined;
    if (needsDefault && !fallback) throw errorAt(at, `'${name}' needs a default, as a parameter before it has one`);
    needsDefault = fallback !== undefined;
    return { name, fallback };
  });
}

function parseMacroBody(
  parser: Parser,
  at: Token,
  name: string,
  parameters: MacroDefinition['parameters'],
): MacroDefinition {
  const readBefore = parser.implicitNames.length;
  const body = withLoopControl(parser, false, () => parseBody(parser, at));
  const implicit = new Set(parser.implicitNames.slice(readBefore));
  for (const parameter of parameters) implicit.delete(parameter.name);
  return { name, parameters, implicit, body };
}

function parseBlock(parser: Parser, at: Token): Statement {
  const name = parser.expectName().text;
  const scoped = parser.accept('scoped');
  const required = parser.accept('required');
  const body = withLoopControl(parser, false, () => parseBody(parser, at));
  parser.accept(name);
  if (required && body.some((statement) => statement.type !== 'text' || statement.text.trim() !== '')) {
    throw errorAt(at, 'a required block can hold only comments and whitespace');
  }
  if (parser.blocks.has(name)) throw errorAt(at, `the block '${name}' is defined twice`);
  const block: BlockStatement = { type: 'block', at, name, scoped, required, body };
  parser.blocks.set(name, block);
  return block;
}
