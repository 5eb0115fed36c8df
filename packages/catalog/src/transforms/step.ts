import { BrineError, type Awaitable } from '@brine/core';
import * as z from 'zod/mini';
import type { TransformContext, TransformState } from './interface';

export const STAGES = ['master', 'minion'] as const;

export type Stage = (typeof STAGES)[number];

/** A transform that has been loaded, in whatever language it is written. */
export interface Step {
  readonly name: string;
  readonly file: string;
  /** Of its contents. It orders transforms that nothing else does, so that their names never count. */
  readonly hash: string;
  readonly stage: Stage;
  readonly consumes: readonly string[];
  readonly emits: readonly string[];
  readonly priority?: number | undefined;
  readonly isBuiltIn?: boolean;
  /** Gives edits that have yet to be checked. */
  readonly run: (states: readonly TransformState[], context: TransformContext) => Awaitable<unknown>;
}

const TYPES = "a list of state types, each like 'file.managed', 'file.*' or '*'";
const types = z.array(z.string(TYPES).check(z.regex(/^(\*|[^\s.*]+\.(\*|[^\s.*]+))$/, TYPES)), TYPES);

/** What a transform declares in any language. */
export const declarationShape = {
  stage: z._default(z.enum(STAGES, "'master' or 'minion'"), 'master'),
  consumes: types,
  emits: types,
  priority: z.optional(z.number('a number')),
};

/** Whether one of the declared `patterns` covers a type, or can cover the same type as another pattern. */
export function covers(patterns: readonly string[], type: string): boolean {
  return patterns.some((pattern) => includes(pattern, type) || includes(type, pattern));
}

function includes(pattern: string, type: string): boolean {
  return pattern.endsWith('*') ? type.startsWith(pattern.slice(0, -1)) : pattern === type;
}

/** `what` completes "the transform 'NAME' ...". */
export function faultOf(transform: string, what: string): BrineError {
  return new BrineError(`the transform '${transform}' ${what}`);
}
