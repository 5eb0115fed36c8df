import { applyTransforms, catalogOf, CONCAT } from '@brine/catalog';
import type { CompileRequest, CompileResult, Dict, Draft, FunctionCaller, TransformFolder } from '@brine/core';
import type { FileRoots } from '../roots/file-roots';
import type { HostData } from '../scope';
import { draftView } from '../states/views';
import { findTransforms } from './find';
import type { TransformRunner } from './runner';

export interface MasterStage {
  readonly roots: FileRoots;
  readonly runner: TransformRunner;
  readonly request: CompileRequest;
  /** As the templates left it. */
  readonly data: HostData;
  readonly slowGrains: readonly string[];
  readonly functions: FunctionCaller;
  /** Whether the draft is left unfinished in any case. */
  readonly keepsDraft?: boolean;
}

/** Takes a draft through the master's transforms. It is left unfinished if the minion has any to apply. */
export async function throughMasterStage(
  written: Draft,
  environments: readonly string[],
  { roots, runner, request, data: { grains, pillar }, slowGrains, functions, keepsDraft }: MasterStage,
): Promise<CompileResult> {
  const folders = await findTransforms(roots, environments);
  const conclude = (draft: Draft, left: TransformFolder[]): CompileResult =>
    left.length > 0 || keepsDraft ? { kind: 'draft', draft, folders: left, pillar } : resultOf(draft, request, pillar);
  // The built-in one is Brine's own code, and needs no guarding.
  if (folders.length === 0) {
    return conclude(await applyTransforms(written, [CONCAT], { grains, pillar, functions }), []);
  }
  const { draft, others } = await runner(
    { stage: 'master', folders, draft: written, grains, slowGrains, pillar },
    functions,
  );
  const left = folders
    .map((folder) => ({ ...folder, transforms: folder.transforms.filter(({ name }) => others.includes(name)) }))
    .filter(({ transforms }) => transforms.length > 0);
  return conclude(draft, left);
}

/** What was asked for, from a draft that has been through both stages. */
export function resultOf(
  draft: Draft,
  { goal, onlyId }: Pick<CompileRequest, 'goal' | 'onlyId'>,
  pillar: Dict,
): CompileResult {
  return goal === 'catalog'
    ? { kind: 'catalog', catalog: catalogOf(draft, onlyId), pillar }
    : { kind: 'view', value: draftView(draft) };
}
