import { bytesSchema, dictSchema, struct, valueSchema } from '@brine/core';
import * as z from 'zod/mini';
import { snapshotSchema } from './snapshot';

const RECORD_FORMAT = 1;

const name = z.string();

const blockSchema = struct({
  name,
  parent: z.optional(name),
  path: name,
  line: z.int(),
  body: z.string(),
  isScoped: z.boolean(),
  limit: z.optional(z.union([z.number(), z.literal(Infinity)])),
});

/** One run of a state file or a block through its template engine. */
const templateRunSchema = struct({
  sls: name,
  saltenv: name,
  /** That of the SLS, which a block from an included template does not share. */
  slsPath: name,
  path: name,
  text: z.string(),
  pipeline: z.optional(z.string()),
  /** What host calls, the clock and chance gave it, in order. */
  answers: z.array(valueSchema),
  /** Those of its SLS, and the one that it is itself. */
  blocks: z.array(blockSchema),
  block: z.optional(name),
});
export type TemplateRun = z.output<typeof templateRunSchema>;

/** What templates asked of the file roots. Null is a file that was missing. */
const filesSchema = struct({
  contents: z.map(name, z.nullable(bytesSchema)),
  entries: z.map(name, z.nullable(struct({ hash: name, size: z.int(), mode: z.int() }))),
  listings: z.map(name, struct({ files: z.array(name), directories: z.array(name), symlinks: z.map(name, name) })),
});
export type FileAnswers = z.output<typeof filesSchema>;

/** Template runs of one compile, with all that is needed to run them again to the same effect. */
const stageSchema = struct({
  grains: dictSchema,
  pillar: dictSchema,
  prevRet: z.optional(dictSchema),
  files: filesSchema,
  runs: z.array(templateRunSchema),
});
export type Stage = z.output<typeof stageSchema>;

/** How to come by a scoped render's variables: start from the snapshot, and run each stage on what the last left. */
const ancestrySchema = struct({ snapshot: snapshotSchema, stages: z.array(stageSchema) });
export type Ancestry = z.output<typeof ancestrySchema>;

export const NO_ANCESTRY: Ancestry = { snapshot: [], stages: [] };

const callSchema = struct({
  kind: z.enum(['block', 'sls']),
  name,
  /** The template run that wrote the call, as an index into the stage's. */
  run: z.int(),
});
export type RecordedCall = z.output<typeof callSchema>;

/** All that the delayed renders of one catalog need. Nothing else of its compile need be kept, by any master. */
export const recordSchema = struct({
  format: z.literal(RECORD_FORMAT),
  request: struct({ saltenv: z.optional(name), pillarenv: z.optional(name), test: z.boolean() }),
  calls: z.array(callSchema),
  stage: stageSchema,
  /** Whether a template changed the grains, the pillar or `prev_ret`, so that a later one depends on it. */
  changedData: z.boolean(),
  /** What the first of the stage's runs inherited, if it was scoped. */
  ancestry: ancestrySchema,
});
export type ScopeRecord = z.output<typeof recordSchema>;

/** The part of a record that does not depend on the minion, and so can be cached with its catalog. */
export interface DelayedWork extends Pick<Stage, 'files' | 'runs'> {
  readonly calls: RecordedCall[];
  /** For each call, what its repeat limit counts. Null for one that is not in the catalog, and may not be made. */
  readonly targets: (string | null)[];
}

export function recordOf(fields: Omit<ScopeRecord, 'format'>): ScopeRecord {
  return { format: RECORD_FORMAT, ...fields };
}

/** What must be run again to have the variables of the template run at `index`, as they stood when it ended. */
export function ancestryAfter({ stage, ancestry, changedData }: ScopeRecord, index: number): Ancestry {
  const first = changedData ? 0 : index;
  const { snapshot, stages } = first === 0 ? ancestry : NO_ANCESTRY;
  return { snapshot, stages: [...stages, { ...stage, runs: stage.runs.slice(first, index + 1) }] };
}
