export const TARGET_TYPES = [
  'glob',
  'pcre',
  'list',
  'grain',
  'grain_pcre',
  'pillar',
  'pillar_pcre',
  'pillar_exact',
  'ipcidr',
  'nodegroup',
  'compound',
] as const;

export type TargetType = (typeof TARGET_TYPES)[number];

/** A test of grains or pillar. Where its keys end and its value begins depends on the data that it meets. */
export interface DataTarget {
  readonly kind: 'data';
  readonly source: 'grains' | 'pillar';
  readonly syntax: 'glob' | 'regex' | 'exact';
  readonly expression: string;
  readonly delimiter: string;
}

/** A parsed target, with its nodegroups expanded. Plain data: a job carries it as it is. */
export type Target =
  | { readonly kind: 'glob'; readonly pattern: string }
  | { readonly kind: 'regex'; readonly pattern: string }
  | { readonly kind: 'list'; readonly ids: readonly string[] }
  | { readonly kind: 'subnet'; readonly network: string }
  | DataTarget
  | { readonly kind: 'not'; readonly operand: Target }
  | { readonly kind: 'and' | 'or'; readonly operands: readonly Target[] };

/** The type of a target that was given none: compound if it has a matcher's prefix, or an operator beside a word. */
export function impliedTargetType(expression: string): TargetType {
  const words = expression.split(/[\s()]+/).filter(Boolean);
  const hasPrefix = words.some((word) => /^(?:[GPIJ].?|[ELNRS])@/.test(word));
  const hasOperator = words.length > 1 && words.some((word) => /^(?:and|or|not)$/.test(word));
  return hasPrefix || hasOperator ? 'compound' : 'glob';
}

/** The same for a function's argument, where a list holds ids. */
export function typeOfTarget(expression: string | readonly string[]): TargetType {
  return typeof expression === 'string' ? impliedTargetType(expression) : 'list';
}

/** The ids that a target selects by listing them, whether or not there are such minions. */
export function listedIds(target: Target): string[] {
  if (target.kind === 'list') return [...target.ids];
  return target.kind === 'or' ? [...new Set(target.operands.flatMap(listedIds))] : [];
}
