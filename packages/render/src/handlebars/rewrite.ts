import { BrineError, didYouMean } from '@brine/core';
import type { SourceLines } from '../source-lines';

interface Nodes {
  ContentStatement: hbs.AST.ContentStatement;
  CommentStatement: hbs.AST.CommentStatement;
  MustacheStatement: hbs.AST.MustacheStatement;
  BlockStatement: hbs.AST.BlockStatement;
  SubExpression: hbs.AST.SubExpression;
}

/** The helpers that only rewritten templates call. Each takes an offset in the source first. */
export const WRITE_TEXT = 'write text';
export const WRITE_VALUE = 'write value';
export const REQUIRE = 'require value';

const HELPERS = ['salt', 'lookup'];
const BLOCKS = ['if', 'unless', 'each', 'with'];

export const HELPER_NAMES = [...HELPERS, ...BLOCKS, WRITE_TEXT, WRITE_VALUE, REQUIRE];

/**
 * Rewrites a template in place, so that all its output and every value that it relies on pass through our helpers.
 * Left to itself Handlebars adds up adjacent numbers, takes a misspelt argument for an empty one, and cannot say where
 * its output came from.
 */
export class Rewriter {
  constructor(
    private readonly text: string,
    private readonly lines: SourceLines,
  ) {}

  program(program: hbs.AST.Program | undefined): void {
    if (program) program.body = program.body.flatMap((statement) => this.statement(statement));
  }

  private statement(node: hbs.AST.Statement): hbs.AST.Statement[] {
    if (is(node, 'CommentStatement')) return [];
    if (is(node, 'BlockStatement')) return [this.block(node)];
    if (is(node, 'MustacheStatement')) {
      const value = this.required(isCall(node) ? { ...node, type: 'SubExpression' } : node.path);
      return [output(call(WRITE_VALUE, node, [number(node, this.offsetOf(node)), value]))];
    }
    if (!is(node, 'ContentStatement')) throw this.fault(node, 'partials and decorators are not supported');
    // Whitespace control may have cut the start of the text.
    const offset = Math.max(this.text.indexOf(node.value, this.offsetOf(node)), this.offsetOf(node));
    return [output(call(WRITE_TEXT, node, [number(node, offset), string(node, node.value)]))];
  }

  private block(node: hbs.AST.BlockStatement): hbs.AST.BlockStatement {
    const name = nameOf(node);
    if (BLOCKS.includes(name)) {
      if (node.params.length !== 1) throw this.fault(node, `#${name} takes exactly one argument`);
    } else if (isCall(node) || HELPER_NAMES.includes(name)) {
      throw this.unknown(node, 'block helper', BLOCKS);
    }
    // `if`, `unless` and an `else` are how a template asks whether something is there.
    const mayBeMissing = name === 'if' || name === 'unless' || inverseOf(node) !== undefined;
    node.params = node.params.map((param) => (mayBeMissing ? this.expression(param) : this.required(param)));
    for (const pair of pairsOf(node)) pair.value = this.required(pair.value);
    this.program(node.program);
    this.program(node.inverse);
    return node;
  }

  private required(node: hbs.AST.Expression): hbs.AST.Expression {
    const [start, end] = [this.offsetOf(node), this.lines.offsetAt(node.loc.end)];
    const written = this.text.slice(start, end).replace(/^[{(~\s]+|[})~\s]+$/g, '');
    return call(REQUIRE, node, [number(node, start), string(node, written), this.expression(node)]);
  }

  private expression(node: hbs.AST.Expression): hbs.AST.Expression | hbs.AST.SubExpression {
    if (!is(node, 'SubExpression')) return node;
    const name = nameOf(node);
    if (!HELPERS.includes(name)) throw this.unknown(node, 'helper', HELPERS);
    if (name === 'lookup' && node.params.length !== 2) throw this.fault(node, 'lookup takes exactly two arguments');
    const params = node.params.map((param) => this.required(param));
    for (const pair of pairsOf(node)) pair.value = this.required(pair.value);
    // Handlebars fills in a helper's named arguments from last to first.
    pairsOf(node).reverse();
    return { ...node, params: name === 'salt' ? [number(node, this.offsetOf(node)), ...params] : params };
  }

  private offsetOf(node: hbs.AST.Node): number {
    return this.lines.offsetAt(node.loc.start);
  }

  private unknown(node: hbs.AST.BlockStatement | hbs.AST.SubExpression, kind: string, known: string[]): BrineError {
    const name = nameOf(node);
    return this.fault(
      node,
      `there is no ${kind} '${name}'${didYouMean(name, known) || `; there are ${known.join(', ')}`}`,
    );
  }

  private fault(node: hbs.AST.Node, message: string): BrineError {
    return new BrineError(message, this.lines.originAt(this.offsetOf(node)));
  }
}

function is<Type extends keyof Nodes>(node: hbs.AST.Node, type: Type): node is Nodes[Type] {
  return node.type === type;
}

function isCall(node: hbs.AST.MustacheStatement | hbs.AST.BlockStatement): boolean {
  return node.params.length > 0 || pairsOf(node).length > 0;
}

// The typings promise a `hash` and an `inverse` that the parser leaves out, and a name that is text, as `{{1 2}}` has not.
function nameOf(node: { readonly path: { readonly original: unknown } }): string {
  return String(node.path.original);
}

function pairsOf(node: { readonly hash?: hbs.AST.Hash }): hbs.AST.HashPair[] {
  return node.hash?.pairs ?? [];
}

function inverseOf(node: { readonly inverse?: hbs.AST.Program }): hbs.AST.Program | undefined {
  return node.inverse;
}

function number({ loc }: hbs.AST.Node, value: number): hbs.AST.NumberLiteral {
  return { type: 'NumberLiteral', value, original: value, loc };
}

function string({ loc }: hbs.AST.Node, value: string): hbs.AST.StringLiteral {
  return { type: 'StringLiteral', value, original: value, loc };
}

function call(helper: string, { loc }: hbs.AST.Node, params: hbs.AST.Expression[]): hbs.AST.SubExpression {
  return {
    type: 'SubExpression',
    path: { type: 'PathExpression', data: false, depth: 0, parts: [helper], original: helper, loc },
    params,
    hash: { type: 'Hash', pairs: [], loc },
    loc,
  };
}

function output(helperCall: hbs.AST.SubExpression): hbs.AST.MustacheStatement {
  return { ...helperCall, type: 'MustacheStatement', escaped: false, strip: { open: false, close: false } };
}
