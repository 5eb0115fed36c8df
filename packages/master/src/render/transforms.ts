import { describeTransforms, findTransforms, placeTransforms, runStage } from '@brine/compiler';
import type { FileRoots, ScriptHost, TransformRunner } from '@brine/compiler';
import { BrineError, didYouMean, repr, type Value } from '@brine/core';
import type { Blame } from './blame';

export interface TransformParts {
  readonly cacheDir: string;
  readonly timeoutSeconds: number;
  readonly blame: Blame;
}

/** A site's transforms, run in this render process. The master watches it from outside. */
export class RenderTransforms {
  constructor(private readonly parts: TransformParts) {}

  runnerFor(attempt: number, roots: FileRoots): TransformRunner {
    const { cacheDir } = this.parts;
    return async ({ folders, ...order }, functions) => {
      const transforms = await placeTransforms(folders, roots, cacheDir);
      return runStage({ ...order, transforms }, functions, this.#hostFor(attempt));
    };
  }

  async list(attempt: number, saltenv: string, roots: FileRoots): Promise<Value> {
    const { cacheDir } = this.parts;
    if (!roots.hasEnvironment(saltenv)) {
      throw new BrineError(`there is no environment ${repr(saltenv)}${didYouMean(saltenv, roots.environments())}`);
    }
    const folders = await findTransforms(roots, [...new Set(['base', saltenv])]);
    return describeTransforms(await placeTransforms(folders, roots, cacheDir), this.#hostFor(attempt));
  }

  #hostFor(attempt: number): ScriptHost {
    const { timeoutSeconds, blame } = this.parts;
    return {
      timeoutSeconds,
      inNameOf: (name, work) => blame.follow({ attempt, transform: { name, timeoutSeconds } }, work),
    };
  }
}
