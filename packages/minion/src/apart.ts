// What a program that is no minion may borrow of one. Each part is loaded when it is first used, as in a minion.
import type { Logger } from '@brine/core';
import { Registry } from '@brine/functions';
import { stateFunctions } from '@brine/modules';
import { builtInFunctions } from './built-ins';
import type { Toolbox } from './context';
import { sourceFor } from './site/files';
import type { TransformProcess } from './transforms/transform-process';
import type { SiteSource } from './upstream/upstream';

export type { TransformProcess };
export type Declarations = Pick<Toolbox, 'functions' | 'states' | 'siteFaults'>;

/** Every function and state that a minion of this site has in an environment. */
export async function loadDeclarations(
  site: SiteSource,
  saltenv: string | null,
  cacheDir: string,
): Promise<Declarations> {
  const { withSiteModules } = await import('./site/modules');
  const builtIn = { functions: new Registry(builtInFunctions), states: new Registry(stateFunctions) };
  return withSiteModules(builtIn, sourceFor(site, saltenv), cacheDir);
}

export async function startTransformProcess(program: string, log: Logger): Promise<TransformProcess> {
  const { TransformProcess } = await import('./transforms/transform-process');
  return new TransformProcess(program, log);
}
