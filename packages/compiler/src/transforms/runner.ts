import { join } from 'node:path';
import type { Stage } from '@brine/catalog';
import { placeSiteFolder } from '@brine/core';
import type { Dict, Draft, FileSource, FunctionCaller, TransformFolder } from '@brine/core';

export interface StageOrder {
  readonly stage: Stage;
  /** They may hold transforms of the other stage too. */
  readonly folders: readonly TransformFolder[];
  readonly draft: Draft;
  readonly grains: Dict;
  /** The grains that would have to be looked up, were they read. */
  readonly slowGrains: readonly string[];
  readonly pillar: Dict;
}

export interface StageOutcome {
  readonly draft: Draft;
  /** The names of the transforms that belong to the other stage. */
  readonly others: readonly string[];
}

/** Applies one stage, somewhere where a transform that runs away takes nothing else down with it. */
export type TransformRunner = (order: StageOrder, functions: FunctionCaller) => Promise<StageOutcome>;

/** A transform on this host's disk. */
export interface PlacedTransform {
  readonly name: string;
  /** Within the file roots. */
  readonly path: string;
  readonly hash: string;
  readonly localPath: string;
}

export async function placeTransforms(
  folders: readonly TransformFolder[],
  source: FileSource,
  cacheDir: string,
): Promise<PlacedTransform[]> {
  const placed: PlacedTransform[] = [];
  for (const folder of folders) {
    const root = await placeSiteFolder(folder, source, cacheDir);
    placed.push(...folder.transforms.map((transform) => ({ ...transform, localPath: join(root, transform.path) })));
  }
  return placed;
}
