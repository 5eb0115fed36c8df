import { execFile } from 'node:child_process';
import { applyTransforms, CONCAT, faultOf, lineOf, orderTransforms, STAGES } from '@brine/catalog';
import type { Step } from '@brine/catalog';
import { describeError, dict, type Dict, type FunctionCaller } from '@brine/core';
import { loadCommand } from './command';
import type { PlacedTransform, StageOrder, StageOutcome } from './runner';
import { loadScript, type ScriptHost } from './script';

export type PlacedOrder = Omit<StageOrder, 'folders'> & { readonly transforms: readonly PlacedTransform[] };

/** Loads a site's transforms into this process, and applies those of one stage. */
export async function runStage(
  { stage, transforms, draft, grains, slowGrains, pillar }: PlacedOrder,
  functions: Pick<FunctionCaller, 'call'>,
  host: ScriptHost,
): Promise<StageOutcome> {
  const steps = await loadInOrder(transforms, host, slowGrains);
  const due = steps.filter((step) => step.stage === stage);
  const others = steps.filter((step) => step.stage !== stage).map(({ name }) => name);
  return { draft: await applyTransforms(draft, due, { grains, pillar, functions }), others };
}

/** What `transforms.list` gives. */
export async function describeTransforms(transforms: readonly PlacedTransform[], host: ScriptHost): Promise<Dict[]> {
  return (await loadInOrder(transforms, host, [])).map(({ name, file, stage, consumes, emits, priority }, index) =>
    dict({ order: index + 1, name, file, stage, consumes: [...consumes], emits: [...emits], priority }),
  );
}

async function loadInOrder(
  transforms: readonly PlacedTransform[],
  host: ScriptHost,
  slowGrains: readonly string[],
): Promise<Step[]> {
  const steps = [CONCAT];
  for (const transform of transforms) steps.push(await load(transform, host, slowGrains));
  return STAGES.flatMap((stage) => orderTransforms(steps.filter((step) => step.stage === stage)));
}

async function load(transform: PlacedTransform, host: ScriptHost, slowGrains: readonly string[]): Promise<Step> {
  const { name, path, localPath } = transform;
  try {
    return path.endsWith('.yaml')
      ? loadCommand(transform, host.timeoutSeconds, slowGrains)
      : await loadScript(transform, host);
  } catch (error) {
    const [place = path] = lineOf(await stackOf(error, localPath));
    const cause = describeError(error).replaceAll(localPath.slice(0, -path.length), '');
    throw faultOf(name, `(${place}) does not load: ${cause}`);
  }
}

/** Node tells where an ES module's syntax is wrong only when it is asked to check the file. */
async function stackOf(error: unknown, file: string): Promise<string | undefined> {
  if (!(error instanceof SyntaxError)) return error instanceof Error ? error.stack : undefined;
  return new Promise((resolve) => {
    execFile(process.execPath, ['--check', file], (_, __, complaint) => resolve(complaint || error.stack));
  });
}
