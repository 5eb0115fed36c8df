import { BrineError } from '@brine/core';
import * as z from 'zod/mini';
import { toDotPath } from 'zod/v4/core';
import { isFields, type Fields } from './forms';

export type Keyed = Fields & { readonly key: string };

const args = z.custom<Fields>(isFields, 'an object');
const states = z.custom<Keyed[]>(
  (given) => Array.isArray(given) && given.findIndex((each) => !isFields(each) || typeof each.key !== 'string') < 0,
  'a list of states that the transform was handed',
);

const addedSchema = z.strictObject(
  {
    id: z.string('text').check(z.minLength(1, 'text that is not empty')),
    fun: z.string('text').check(z.regex(/^[^\s.*]+\.[^\s.*]+$/, "a state function, such as 'file.managed'")),
    name: z.optional(z.unknown()),
    args: z.optional(args),
    replaces: z.optional(states),
    // These come along when a state is copied with `...state`.
    key: z.optional(z.unknown()),
    sls: z.optional(z.unknown()),
  },
  'an object',
);

const editsSchema = z.nullish(
  z.strictObject(
    {
      add: z.nullish(z.array(addedSchema, 'a list')),
      update: z.nullish(states),
      remove: z.nullish(states),
    },
    'an object with add, update or remove',
  ),
);

export type Addition = z.output<typeof addedSchema>;

export interface Edits {
  readonly add: readonly Addition[];
  readonly update: readonly Keyed[];
  readonly remove: readonly Keyed[];
}

/** Checks the shape of what a transform gave. */
export function readEdits(given: unknown): Edits {
  const edits = readAs(editsSchema, given, 'its result');
  return { add: edits?.add ?? [], update: edits?.update ?? [], remove: edits?.remove ?? [] };
}

/** Each message in `schema` completes "must be". `whole` is what to call `given`. */
export function readAs<T>(schema: z.ZodMiniType<T>, given: unknown, whole: string): T {
  const read = schema.safeParse(given);
  if (read.success) return read.data;
  const [issue] = read.error.issues;
  const part = toDotPath(issue?.path ?? []) || whole;
  if (issue?.code === 'unrecognized_keys')
    throw new BrineError(`${part} has the unknown field '${issue.keys.join("', '")}'`);
  throw new BrineError(`${part} must be ${issue?.message ?? ''}`);
}
