import type { Value } from '@brine/core';
import type { Site } from '../source';
import type { ArithmeticOperator } from '../values/arithmetic';
import type { ComparisonOperator } from '../values/comparison';

/** `at` is where a fault in the node is shown. */
type Node<Type extends string, Fields = unknown> = Readonly<{ type: Type; at: Site } & Fields>;

export type Expression =
  | Node<'literal', { value: Value }>
  | Node<'name', { name: string }>
  | Node<'list' | 'tuple' | 'concat', { items: readonly Expression[] }>
  | Node<'dict', { entries: readonly (readonly [Expression, Expression])[] }>
  | Node<'attribute', { target: Expression; name: string }>
  | Node<'item', { target: Expression; key: Expression }>
  | Node<'slice', { target: Expression; start: Expression; stop: Expression; step: Expression }>
  | CallExpression
  | Node<'filter' | 'test', { input: Expression; operation: Application }>
  | Node<'not' | 'negative' | 'positive', { operand: Expression }>
  | Node<'arithmetic', { operator: ArithmeticOperator; left: Expression; right: Expression }>
  | Node<'and' | 'or', { left: Expression; right: Expression }>
  | Node<'comparison', { first: Expression; links: readonly ComparisonLink[] }>
  | Node<'conditional', { test: Expression; consequent: Expression; alternate: Expression | undefined }>;

export type CallExpression = Node<'call', { callee: Expression; args: readonly Argument[] }>;

export interface ComparisonLink {
  readonly at: Site;
  readonly operator: ComparisonOperator;
  readonly operand: Expression;
}

export type Argument =
  | { readonly kind: 'positional' | '*' | '**'; readonly value: Expression }
  | { readonly kind: 'keyword'; readonly name: string; readonly value: Expression };

/** A filter or test with its arguments, apart from what it is applied to. */
export interface Application {
  readonly at: Site;
  readonly name: string;
  readonly args: readonly Argument[];
}

/** The left side of an assignment. `field` is `namespace.name`. */
export type Target =
  | Node<'name', { name: string }>
  | Node<'field', { namespace: string; name: string }>
  | Node<'unpack', { targets: readonly Target[] }>;

export type Body = readonly Statement[];

export interface MacroDefinition {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly fallback: Expression | undefined }[];
  /** Which of `varargs`, `kwargs` and `caller` the body reads. It accepts only those. */
  readonly implicit: ReadonlySet<string>;
  readonly body: Body;
}

export interface TemplateReference {
  readonly template: Expression;
  readonly withContext: boolean;
}

export type Statement =
  | Node<'text', { text: string }>
  | Node<'print' | 'do', { value: Expression }>
  | Node<'if', { branches: readonly { test: Expression; body: Body }[]; otherwise: Body }>
  | ForStatement
  | Node<'break' | 'continue'>
  | Node<'set', { target: Target; value: Expression }>
  | Node<'setBlock', { target: Target; filters: readonly Application[]; body: Body }>
  | Node<'filterBlock', { filters: readonly Application[]; body: Body }>
  | Node<'with', { bindings: readonly { target: Target; value: Expression }[]; body: Body }>
  | Node<'autoescape', { enabled: Expression; body: Body }>
  | Node<'macro', { macro: MacroDefinition }>
  | Node<'callBlock', { call: CallExpression; caller: MacroDefinition }>
  | Node<'include', TemplateReference & { ignoreMissing: boolean }>
  | Node<'import', TemplateReference & { alias: string }>
  | Node<'from', TemplateReference & { names: readonly { name: string; alias: string }[] }>
  | Node<'extends', { template: Expression }>
  | BlockStatement
  | Node<'importTag', TemplateReference & { tag: string; alias: string }>
  | Node<'captureTag', { tag: string; target: Target; body: Body }>
  | Node<'sectionTag', { body: Body }>;

export type ForStatement = Node<
  'for',
  { target: Target; items: Expression; filter: Expression | undefined; recursive: boolean; body: Body; otherwise: Body }
>;

export type BlockStatement = Node<'block', { name: string; scoped: boolean; required: boolean; body: Body }>;

export type StatementOf<Type extends Statement['type']> = Statement & { readonly type: Type };
export type ExpressionOf<Type extends Expression['type']> = Expression & { readonly type: Type };
