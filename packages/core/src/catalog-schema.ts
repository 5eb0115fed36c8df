import * as z from 'zod/mini';
import { REQUISITE_KINDS, type Catalog, type Reference, type StateResult, type Touches } from './catalog';
import { dictSchema, placeSchema, struct, valueSchema } from './values/schemas';
import { isDict, isList } from './values/value';

const messages = z.optional(z.array(z.string()));

export const declaredStateShape = {
  id: z.string(),
  module: z.string(),
  fun: z.string(),
  name: valueSchema,
  sls: z.string(),
  saltenv: z.string(),
  args: dictSchema,
  place: placeSchema,
  isInherited: z.optional(z.boolean()),
  touchedBy: z.optional(z.custom<Touches>(areTouches)),
};

const stateSchema = struct({
  ...declaredStateShape,
  requisites: z.optional(z.map(z.enum(REQUISITE_KINDS), z.array(z.int()))),
  unmatched: messages,
  unheard: messages,
  warnings: messages,
  onlyProbed: z.optional(z.boolean()),
});

export const catalogSchema: z.ZodMiniType<Catalog> = struct({
  states: z.array(stateSchema),
  groups: z.array(z.array(z.int())),
  listeners: z.array(struct({ reacting: z.int(), changing: z.int() })),
  includes: z.optional(z.map(z.string(), z.array(z.string()))),
  warnings: z.array(z.string()),
}).check(z.refine(hasSoundReferences, 'a requisite points outside the catalog'));

export const stateResultSchema: z.ZodMiniType<StateResult> = struct({ key: z.string(), fields: dictSchema });

/** Every state may have these, and a schema for them would take longer than all else in it. */
function areTouches(given: unknown): boolean {
  if (!isDict(given)) return false;
  for (const [transform, names] of given) {
    if (typeof transform !== 'string' || !isList(names) || names.some((name) => typeof name !== 'string')) return false;
  }
  return true;
}

function hasSoundReferences({ states, groups, listeners }: Catalog): boolean {
  const exist = (references: readonly Reference[], groupCount = groups.length): boolean =>
    references.every((reference) => reference < states.length && ~reference < groupCount);
  return (
    groups.every((members, index) => exist(members, index)) &&
    listeners.every(({ reacting, changing }) => exist([reacting, changing])) &&
    states.every(({ requisites }) => !requisites || [...requisites.values()].every((references) => exist(references)))
  );
}
