import type { TransformRunner } from '@brine/compiler';
import { BrineError, describeError } from '@brine/core';
import type { CompileRequest, CompileResult, Dict, FunctionCaller } from '@brine/core';
import { checkTransformed } from '@brine/engine';
import type { MinionContext } from '../../context';
import type { JobTransformer } from '../../transforms/job-transformer';

/** The transforms of one run, on this host. A run that has none loads nothing for them. */
export class RunTransforms {
  #transformer: JobTransformer | undefined;

  private constructor(private readonly context: MinionContext) {}

  static async during<T>(context: MinionContext, run: (transforms: RunTransforms) => Promise<T>): Promise<T> {
    const transforms = new RunTransforms(context);
    try {
      return await run(transforms);
    } finally {
      transforms.#transformer?.close();
    }
  }

  /** A compiler on this host runs the master's stage through it too. */
  readonly runner: TransformRunner = async (order, functions) => (await this.#loaded()).run(order, functions);

  /** Starts their process ahead of need, so that it boots while the tree renders. */
  readonly prepare = async (): Promise<void> => void (await this.#loaded()).start();

  /** Takes what a compile gave through the minion's stage, and checks what the transforms of both stages made. */
  async finish(
    compiled: CompileResult,
    request: Pick<CompileRequest, 'goal' | 'onlyId'>,
    hostFor: (pillar: Dict) => FunctionCaller,
  ): Promise<CompileResult> {
    try {
      const result =
        compiled.kind === 'draft'
          ? await (await this.#loaded()).finish(compiled, request, hostFor(compiled.pillar))
          : compiled;
      if (result.kind === 'catalog') checkTransformed(result.catalog, this.context.toolbox.states);
      return result;
    } catch (error) {
      if (!(error instanceof BrineError) || this.context.signal.aborted) throw error;
      return { kind: 'failed', stage: 'states', errors: [describeError(error)] };
    }
  }

  async #loaded(): Promise<JobTransformer> {
    const { JobTransformer } = await import('../../transforms/job-transformer');
    return (this.#transformer ??= new JobTransformer(this.context));
  }
}
