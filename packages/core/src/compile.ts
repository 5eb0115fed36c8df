import type { Catalog } from './catalog';
import type { Draft, TransformFolder } from './draft';
import type { Dict, Value } from './values/value';

export type StateSource =
  | { readonly kind: 'top'; readonly topFile?: string | undefined }
  | { readonly kind: 'sls'; readonly names: readonly string[] }
  /** State data that is already rendered, as `state.single` and `state.high` give it. */
  | { readonly kind: 'data'; readonly declarations: Dict };

/** What a compile is to give: a catalog to run, or one of the `state.show_*` views. Transforms apply to the first two. */
export const COMPILE_GOALS = ['catalog', 'lowstate', 'written-lowstate', 'top', 'highstate', 'sls-names'] as const;

export type CompileGoal = (typeof COMPILE_GOALS)[number];

export interface PillarRequest {
  /** Overrides the minion's `pillarenv` setting. */
  readonly pillarenv?: string | undefined;
  /** Overrides the minion's `saltenv` setting. */
  readonly saltenv?: string | undefined;
  /** The `pillar=` argument, merged over the compiled pillar. */
  readonly pillarOverride?: Dict | undefined;
}

export interface CompileRequest extends PillarRequest {
  readonly source: StateSource;
  readonly goal: CompileGoal;
  /** Keeps only this ID and what it needs, for `state.sls_id`. */
  readonly onlyId?: string | undefined;
  /** The `exclude=` argument, as given. */
  readonly exclude?: Value | undefined;
  /** Whether the run is dry, which templates see as `opts.test`. */
  readonly test: boolean;
}

/** As in Salt, a pillar with faults still holds what did render, and lists the faults under `_errors`. */
export const PILLAR_ERRORS_KEY = '_errors';

export type CompileResult =
  /** `pillar` is the pillar as the compile left it, which the run's states and file templates see. */
  | { readonly kind: 'catalog'; readonly catalog: Catalog; readonly pillar: Dict }
  /** The minion has transforms to apply, and then makes the catalog or view itself. */
  | {
      readonly kind: 'draft';
      readonly draft: Draft;
      readonly folders: readonly TransformFolder[];
      readonly pillar: Dict;
    }
  | { readonly kind: 'view'; readonly value: Value }
  /** Each error is a whole message for the operator. */
  | { readonly kind: 'failed'; readonly stage: 'pillar' | 'states'; readonly errors: readonly string[] };
