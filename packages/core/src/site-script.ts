import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { FunctionCaller } from './calls';
import { fromPlain, toPlain } from './values/plain';

/** The launcher's `import()`. A bundle runs from saved bytecode, which cannot use its own. */
declare function importModule(url: string): Promise<unknown>;

/**
 * The exports of a site's own JavaScript: an ES module, or CommonJS, whose `module.exports` is `default`. `file` needs
 * no extension. It is loaded once for each `hash`, and what it imports only once: see `placeSiteFolder` for that.
 */
export async function loadSiteScript(file: string, hash: string): Promise<Record<string, unknown>> {
  // Node remembers a module by its address, and a CommonJS one by its file too. Neither may hide an edit.
  Reflect.deleteProperty(createRequire(file).cache, realpathSync(file));
  const loaded = await importModule(`${pathToFileURL(file).href}?${hash}`);
  return typeof loaded === 'object' ? { ...loaded } : {};
}

/** The `call(fun, ...args)` that a site's JavaScript is handed, which takes and gives ordinary objects. */
export function siteCallOf(
  functions: Pick<FunctionCaller, 'call'>,
): (fun: string, ...args: unknown[]) => Promise<unknown> {
  return async (fun, ...args) =>
    toPlain(await functions.call({ fun, args: args.map((arg) => fromPlain(arg)), kwargs: new Map() }));
}
