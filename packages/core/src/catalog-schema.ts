import * as z from 'zod/mini';
import { REQUISITE_KINDS, type Catalog, type CatalogState, type Reference } from './catalog';
import type { StateResult, Touches } from './catalog';
import type { Place } from './errors';
import { dictSchema, placeSchema, struct, valueSchema, withShortcut } from './values/schemas';
import { isDict, isList, type Dict, type Value } from './values/value';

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

const anyStateSchema = struct({
  ...declaredStateShape,
  requisites: z.optional(z.map(z.enum(REQUISITE_KINDS), z.array(z.int()))),
  unmatched: messages,
  unheard: messages,
  warnings: messages,
  onlyProbed: z.optional(z.boolean()),
});
const stateSchema = withShortcut<CatalogState>(anyStateSchema, readPlainState);

export const catalogSchema: z.ZodMiniType<Catalog> = struct({
  states: z.array(stateSchema),
  groups: z.array(z.array(z.int())),
  listeners: z.array(struct({ reacting: z.int(), changing: z.int() })),
  includes: z.optional(z.map(z.string(), z.array(z.string()))),
  warnings: z.array(z.string()),
}).check(z.refine(hasSoundReferences, 'a requisite points outside the catalog'));

export const stateResultSchema: z.ZodMiniType<StateResult> = withShortcut(
  struct({ key: z.string(), fields: dictSchema }),
  (given) => {
    const [key, fields] = [given.get('key'), given.get('fields')];
    return typeof key === 'string' && isDict(fields) ? { key, fields } : undefined;
  },
);

/** Nearly all states have only these fields. */
function readPlainState(given: Dict): CatalogState | undefined {
  const id = given.get('id');
  const module = given.get('module');
  const fun = given.get('fun');
  const name = given.get('name');
  const sls = given.get('sls');
  const saltenv = given.get('saltenv');
  const args = given.get('args');
  const place = readPlace(given.get('place'));
  const requisites = given.get('requisites');
  if (typeof id !== 'string' || typeof module !== 'string' || typeof fun !== 'string') return undefined;
  if (typeof sls !== 'string' || typeof saltenv !== 'string' || name === undefined || !isDict(args) || !place)
    return undefined;
  if (given.size === 8) return { id, module, fun, name, sls, saltenv, args, place };
  if (given.size !== 9 || !areRequisites(requisites)) return undefined;
  return { id, module, fun, name, sls, saltenv, args, place, requisites };
}

function readPlace(given: Value | undefined): Place | undefined {
  if (!isDict(given)) return undefined;
  const file = given.get('file');
  const line = given.get('line');
  const column = given.get('column');
  if (typeof file !== 'string' || !isInteger(line)) return undefined;
  if (column === undefined) return { file, line };
  return isInteger(column) ? { file, line, column } : undefined;
}

function areRequisites(given: unknown): given is CatalogState['requisites'] {
  if (!isDict(given)) return false;
  const kinds: readonly unknown[] = REQUISITE_KINDS;
  for (const [kind, references] of given) {
    if (!kinds.includes(kind) || !isList(references) || !references.every(isInteger)) return false;
  }
  return true;
}

function isInteger(given: unknown): given is number {
  return Number.isSafeInteger(given);
}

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
