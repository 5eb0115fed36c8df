import * as z from 'zod/mini';
import type { DeclaredState } from './catalog';
import { declaredStateShape } from './catalog-schema';
import type { SiteFolder } from './site-folder';
import { struct } from './values/schemas';

export interface DraftState extends DeclaredState {
  /** The number that it was sorted by. */
  readonly order: number;
  /** The chain of files that included its file, where `state.show_lowstate` is to show it. */
  readonly includedFrom?: string[] | undefined;
  /** The IDs of the states that it replaced, by which `state.sls_id` still finds it. */
  readonly formerIds?: readonly string[] | undefined;
}

/** A catalog before its requisites are resolved, which is what transforms work on. Plain data, like a catalog. */
export interface Draft {
  /** Sorted by `order`. */
  readonly states: readonly DraftState[];
  /** Each SLS with those that it includes. */
  readonly includes: ReadonlyMap<string, readonly string[]>;
  /** The states that `exclude` took out. */
  readonly excluded: readonly DeclaredState[];
  readonly warnings: readonly string[];
}

/** All that is under one environment's `_transforms/`, and which of those files are to be applied. */
export interface TransformFolder extends SiteFolder {
  readonly transforms: readonly { readonly name: string; readonly path: string; readonly hash: string }[];
}

const names = z.array(z.string());

export const draftSchema: z.ZodMiniType<Draft> = struct({
  states: z.array(
    struct({ ...declaredStateShape, order: z.number(), includedFrom: z.optional(names), formerIds: z.optional(names) }),
  ),
  includes: z.map(z.string(), names),
  excluded: z.array(struct(declaredStateShape)),
  warnings: names,
});

export const transformFolderSchema: z.ZodMiniType<TransformFolder> = struct({
  saltenv: z.string(),
  files: z.array(struct({ path: z.string(), hash: z.string(), mode: z.int() })),
  transforms: z.array(struct({ name: z.string(), path: z.string(), hash: z.string() })),
});
