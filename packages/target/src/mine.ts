import { struct, valueSchema, type Awaitable, type Dict, type Value } from '@brine/core';
import * as z from 'zod/mini';
import { TARGET_TYPES } from './target';

export const MOST_NAMES_A_QUERY = 100;

const expression = z.union([z.string(), z.array(z.string())]);

/** What `mine.get` asks. Who asks is never part of it. */
export const mineQuerySchema = struct({
  expression,
  type: z.enum(TARGET_TYPES),
  /** A list gives a mapping for each name. */
  names: z.union([z.string(), z.array(z.string()).check(z.maxLength(MOST_NAMES_A_QUERY))]),
  excludesAsker: z.boolean(),
});
export type MineQuery = z.output<typeof mineQuerySchema>;

/** Answers for one minion, with only what that minion may see. The answer is the caller's own to change. */
export type MineReader = (query: MineQuery) => Awaitable<Value>;

/** `allow_tgt` and its type as they were written. One that cannot be parsed admits nobody. */
export const mineAudienceSchema = struct({ expression: valueSchema, type: valueSchema });
export type MineAudience = z.output<typeof mineAudienceSchema>;

/** A minion's change to its own part of the mine. */
export const mineEditSchema = struct({
  /** One with no value keeps the value that it had, under its new audience. */
  put: z.array(struct({ name: z.string(), value: z.optional(valueSchema), audience: z.optional(mineAudienceSchema) })),
  remove: z.union([z.array(z.string()), z.literal('others')]),
});
export type MineEdit = z.output<typeof mineEditSchema>;

/** Those of the names that a minion has published which an edit takes away. */
export function namesRemovedBy({ put, remove }: MineEdit, published: Iterable<string>): string[] {
  const named = new Set(remove === 'others' ? put.map(({ name }) => name) : remove);
  return [...published].filter((name) => named.has(name) !== (remove === 'others'));
}

/** An answer in Salt's shape, from each name's values by minion. */
export function mineAnswer({ names }: Pick<MineQuery, 'names'>, valuesOf: (name: string) => Dict): Dict {
  if (typeof names === 'string') return valuesOf(names);
  return new Map(names.map((name) => [name, valuesOf(name)] as const).filter(([, values]) => values.size > 0));
}
