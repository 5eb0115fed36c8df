import * as z from 'zod/mini';
import { catalogSchema } from './catalog-schema';
import { COMPILE_GOALS, type CompileRequest, type CompileResult, type PillarRequest } from './compile';
import { draftSchema, transformFolderSchema } from './draft';
import { jidSchema } from './job';
import { dictSchema, struct, tagged, valueSchema } from './values/schemas';

const pillarFields = {
  pillarenv: z.optional(z.string()),
  saltenv: z.optional(z.string()),
  pillarOverride: z.optional(dictSchema),
};

export const pillarRequestSchema: z.ZodMiniType<PillarRequest> = struct(pillarFields);

export const jobPillarRequestSchema = struct({ ...pillarFields, jid: z.optional(jidSchema) });

export const compileRequestSchema: z.ZodMiniType<CompileRequest> = struct({
  ...pillarFields,
  source: tagged([
    z.object({ kind: z.literal('top'), topFile: z.optional(z.string()) }),
    z.object({ kind: z.literal('sls'), names: z.array(z.string()) }),
    z.object({ kind: z.literal('data'), declarations: dictSchema }),
  ]),
  goal: z.enum(COMPILE_GOALS),
  onlyId: z.optional(z.string()),
  exclude: z.optional(valueSchema),
  test: z.boolean(),
});

export const compileResultSchema: z.ZodMiniType<CompileResult> = tagged([
  z.object({ kind: z.literal('catalog'), catalog: catalogSchema, pillar: dictSchema }),
  z.object({
    kind: z.literal('draft'),
    draft: draftSchema,
    folders: z.array(transformFolderSchema),
    pillar: dictSchema,
  }),
  z.object({ kind: z.literal('view'), value: valueSchema }),
  z.object({ kind: z.literal('failed'), stage: z.enum(['pillar', 'states']), errors: z.array(z.string()) }),
]);
