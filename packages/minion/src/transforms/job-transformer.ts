import { placeTransforms, resultOf, type TransformRunner } from '@brine/compiler';
import { slowGrainsOf, type CompileRequest, type CompileResult, type FunctionCaller } from '@brine/core';
import type { MinionContext } from '../context';
import { TransformProcess } from './transform-process';

/** Applies the stages of one state run. Its delayed renders reuse the process, which starts only if it is needed. */
export class JobTransformer {
  #process: TransformProcess | undefined;

  constructor(private readonly context: Pick<MinionContext, 'minion' | 'job' | 'signal' | 'grains' | 'opts'>) {}

  readonly run: TransformRunner = async ({ folders, ...order }, functions) => {
    const { minion, job, signal } = this.context;
    const { cachedir, transform_timeout: timeoutSeconds } = minion.settings;
    const process = this.start();
    // The job's own view of the files may be older than this compile.
    const transforms = await placeTransforms(folders, minion.upstream.files(signal, job.jid), cachedir);
    return process.apply({ ...order, transforms, timeoutSeconds }, functions, signal);
  };

  start(): TransformProcess {
    const { transformProgram, log } = this.context.minion;
    if (!this.#process?.isAlive) this.#process = new TransformProcess(transformProgram, log);
    return this.#process;
  }

  async finish(
    { draft, folders, pillar }: Extract<CompileResult, { kind: 'draft' }>,
    request: Pick<CompileRequest, 'goal' | 'onlyId'>,
    functions: FunctionCaller,
  ): Promise<CompileResult> {
    const known = { grains: this.context.grains, slowGrains: slowGrainsOf(this.context), pillar };
    const outcome = await this.run({ stage: 'minion', folders, draft, ...known }, functions);
    return resultOf(outcome.draft, request, pillar);
  }

  close(): void {
    this.#process?.kill();
  }
}
