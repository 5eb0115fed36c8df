import type { Stage } from '@brine/catalog';
import {
  describeTransforms,
  placeTransforms,
  type FileRoots,
  type ScriptHost,
  type TransformRunner,
} from '@brine/compiler';
import { isList, silentLogger, str, type Dict, type FunctionCaller } from '@brine/core';
import { startTransformProcess, type TransformProcess } from '@brine/minion';
import type { SiteOptions } from '../inputs/site';

type Placed = Awaited<ReturnType<typeof placeTransforms>>;

/** The types that the built-in transform consumes. */
const CONCAT_TYPES = 'concat.*';

/** A tree's transforms, in a child process as on a host, so that one that runs away is stopped and named. */
export class Transforms {
  #process: TransformProcess | undefined;
  /** The declarations of each set that has run, by its files. */
  readonly #described = new Map<string, Dict[]>();

  constructor(
    private readonly roots: FileRoots,
    private readonly options: Pick<SiteOptions, 'scratch' | 'transformProgram'>,
    private readonly timeoutSeconds: number,
  ) {}

  readonly run: TransformRunner = async ({ folders, ...order }, functions) => {
    const { timeoutSeconds, options } = this;
    if (!this.#process?.isAlive) this.#process = await startTransformProcess(options.transformProgram, silentLogger);
    const transforms = await placeTransforms(folders, this.roots, options.scratch);
    const { signal } = new AbortController();
    const describe = () => this.#describe(transforms);
    const describing: FunctionCaller = { ...functions, call: (call) => describe().then(() => functions.call(call)) };
    const outcome = await this.#process.apply({ ...order, transforms, timeoutSeconds }, describing, signal);
    await describe();
    return outcome;
  };

  /** The types of state that the transforms which have run consume, at one stage or at either. */
  consumedTypes(stage?: Stage): string[] {
    const types = [...this.#described.values()].flat().flatMap((each) => {
      const consumes = each.get('consumes');
      return (stage ?? each.get('stage')) === each.get('stage') && isList(consumes) ? consumes.map(str) : [];
    });
    return stage === 'minion' ? types : [...types, CONCAT_TYPES];
  }

  close(): void {
    this.#process?.kill();
  }

  /** This loads their files here, so it waits until the child has loaded them: it has made a call, or has ended. */
  async #describe(transforms: Placed): Promise<void> {
    const key = transforms.map(({ localPath }) => localPath).join('\0');
    const host: ScriptHost = { timeoutSeconds: this.timeoutSeconds, inNameOf: (_, work) => work() };
    if (!this.#described.has(key)) this.#described.set(key, await describeTransforms(transforms, host));
  }
}
