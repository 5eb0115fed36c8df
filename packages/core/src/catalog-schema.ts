import * as z from 'zod/mini';
import type { Catalog, StateResult } from './catalog';
import { dictSchema, placeSchema, struct, valueSchema } from './values/schemas';

const stateSchema = struct({
  id: z.string(),
  module: z.string(),
  fun: z.string(),
  name: valueSchema,
  sls: z.string(),
  saltenv: z.string(),
  args: dictSchema,
  place: placeSchema,
});

export const catalogSchema: z.ZodMiniType<Catalog> = struct({
  states: z.array(stateSchema),
  warnings: z.array(z.string()),
});

export const stateResultSchema: z.ZodMiniType<StateResult> = struct({ key: z.string(), fields: dictSchema });
