import {
  BrineError,
  describeError,
  fromPlain,
  loadSiteScript,
  placeSiteFolder,
  siteCallOf,
  toPlain,
  type Dict,
  type Value,
} from '@brine/core';
import type { PureContext } from '@brine/functions';
import type { FileRoots } from '../roots/file-roots';
import { SOURCE_TIME_LIMIT_S } from './command';

export interface ScriptInput {
  readonly context: PureContext;
  /** The pillar so far. */
  readonly pillar: Dict;
  /** What follows the script's name in `ext_pillar`. */
  readonly options: Value;
  /** Set where the roots may hold files from git. */
  readonly cacheDir?: string | undefined;
}

/** What the default export of `_pillar/NAME.mjs` or `.js`, in the base file roots, gives for a minion. */
export async function scriptPillar(name: string, roots: FileRoots, input: ScriptInput): Promise<Value> {
  const { path, fullPath } = findPillarScript(name, roots);
  const { cacheDir } = input;
  try {
    const hash = (await roots.find('base', path))?.hash ?? '';
    const file = cacheDir === undefined || fullPath.endsWith(path) ? fullPath : await copyOf(path, roots, cacheDir);
    return fromPlain(await withinTimeLimit(runScript(file, hash, input)));
  } catch (error) {
    throw new BrineError(`${path}: ${describeError(error)}`, { cause: error });
  }
}

/** Throws if there is none. */
export function findPillarScript(name: string, roots: FileRoots): { path: string; fullPath: string } {
  for (const path of [`_pillar/${name}.mjs`, `_pillar/${name}.js`]) {
    const fullPath = roots.localPath('base', path);
    if (fullPath !== undefined) return { path, fullPath };
  }
  const python = roots.localPath('base', `_pillar/${name}.py`) && `; Brine cannot run _pillar/${name}.py`;
  throw new BrineError(`the base file roots have no _pillar/${name}.mjs or _pillar/${name}.js${python ?? ''}`);
}

/** A file from git has no name on the disk, nor neighbours to import. */
async function copyOf(script: string, roots: FileRoots, cacheDir: string): Promise<string> {
  const files = [];
  for (const path of ['_pillar/', '_utils/'].flatMap((folder) => roots.list('base', folder).files)) {
    const entry = await roots.find('base', path);
    if (entry) files.push({ path, ...entry });
  }
  return `${await placeSiteFolder({ saltenv: 'base', files }, roots, cacheDir)}/${script}`;
}

async function runScript(fullPath: string, hash: string, { context, pillar, options }: ScriptInput): Promise<unknown> {
  const { default: run } = await loadSiteScript(fullPath, hash);
  if (typeof run !== 'function') throw new BrineError('its default export must be a function');
  const call = siteCallOf(context.functions);
  const plain = { grains: toPlain(context.grains), pillar: toPlain(pillar), options: toPlain(options) };
  return Reflect.apply(run, undefined, [{ id: context.id, ...plain, call }]);
}

function withinTimeLimit<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new BrineError(`it gave no answer in ${SOURCE_TIME_LIMIT_S} seconds`));
    const timer = setTimeout(giveUp, SOURCE_TIME_LIMIT_S * 1000);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
