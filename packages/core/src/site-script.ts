import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { FunctionCaller } from './calls';
import { fromPlain, toPlain } from './values/plain';
import { str } from './values/print';
import { isDict } from './values/value';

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

/**
 * The `call(fun, ...args)` that a site's JavaScript is handed, which takes and gives ordinary objects. As in Salt, a
 * last argument that has `__kwarg__` holds the named ones.
 */
export function siteCallOf(
  functions: Pick<FunctionCaller, 'call'>,
): (fun: string, ...args: unknown[]) => Promise<unknown> {
  return async (fun, ...given) => {
    const args = given.map((arg) => fromPlain(arg));
    const last = args.at(-1);
    const hasNamed = isDict(last) && last.delete('__kwarg__');
    const kwargs = new Map(Array.from(hasNamed ? last : [], ([name, value]) => [str(name), value]));
    return toPlain(await functions.call({ fun, args: hasNamed ? args.slice(0, -1) : args, kwargs }));
  };
}
