import { Breakdown, declarationShape, readAs, type Step, type TransformContext } from '@brine/catalog';
import { loadSiteScript } from '@brine/core';
import * as z from 'zod/mini';
import { Allowance, describeOvertime } from './allowance';
import type { PlacedTransform } from './runner';

/** The process in which a site's JavaScript runs. */
export interface ScriptHost {
  readonly timeoutSeconds: number;
  /** Runs `work` so that, should the process spin or die in it, whoever watches from outside can name the transform. */
  readonly inNameOf: <T>(transform: string, work: () => Promise<T>) => Promise<T>;
}

const scriptSchema = z.strictObject(
  {
    ...declarationShape,
    transform: z.custom<(...args: unknown[]) => unknown>((given) => typeof given === 'function', 'a function'),
  },
  'an object with consumes, emits and transform (a helper belongs in a folder, such as _transforms/lib/)',
);

export async function loadScript({ name, path, hash, localPath }: PlacedTransform, host: ScriptHost): Promise<Step> {
  const guarded = <T>(work: (allowance: Allowance) => T | Promise<T>): Promise<T> =>
    withinAllowance(host.timeoutSeconds, (allowance) => host.inNameOf(name, async () => work(allowance)));
  const exported = defaultOf(await guarded(() => loadSiteScript(localPath, hash)));
  const { transform, ...declared } = readAs(scriptSchema, exported, 'its default export');
  return {
    ...{ name, file: path, hash, ...declared },
    run: (states, context) =>
      guarded((allowance) => transform.call(exported, states, stoppingClock(context, allowance))),
  };
}

/** TypeScript writes `export default` for CommonJS as `exports.default`. */
function defaultOf({ default: exported }: Record<string, unknown>): unknown {
  return typeof exported === 'object' && exported !== null && 'default' in exported ? exported.default : exported;
}

function withinAllowance<T>(seconds: number, work: (allowance: Allowance) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const allowance = new Allowance(seconds, () => reject(new Breakdown(describeOvertime(seconds))));
    void work(allowance)
      .then(resolve, reject)
      .finally(() => allowance.end());
  });
}

function stoppingClock(context: TransformContext, allowance: Allowance): TransformContext {
  return { ...context, call: (fun, ...args) => allowance.waitFor(context.call(fun, ...args)) };
}
