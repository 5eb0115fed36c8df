import { posix } from 'node:path';
import { isDict, isList, parseSaltUrl, str } from '@brine/core';
import type { Catalog, CatalogState, FileEntry, FileSource, Reference, Secrets, Value } from '@brine/core';
import type { MinionContext } from '../context';
import type { CompiledRun } from '../functions/state/execute';
import { sourceFor } from '../site/files';
import type { CatalogDigests, Digests, Inputs, PlanKeys } from './record';

export async function inputsOf(run: CompiledRun, context: MinionContext, keys: PlanKeys): Promise<Inputs> {
  const { upstream, settings } = context.minion;
  const files = await namedFiles(run.catalog, context.files, keys);
  const site = sourceFor(await upstream.site(context.signal, context.job.jid), run.request.saltenv ?? settings.saltenv);
  for (const { saltenv, files: scripts } of site.environments) {
    for (const script of scripts) files.set(addressOf(saltenv, script.path), fileDigest(script, keys));
  }
  return {
    catalog: catalogDigests(run.catalog, keys, upstream.secrets),
    files,
    pillar: new Map(Array.from(run.pillar, ([key, value]) => [upstream.secrets.hide(str(key)), keys.digest(value)])),
  };
}

/** Lines and indexes are left out, so that a comment changes no digest, and a new state no other state's. */
export function catalogDigests(
  { states, groups, listeners }: Catalog,
  keys: PlanKeys,
  secrets: Secrets,
): CatalogDigests {
  const groupDigests: string[] = [];
  const identify = (reference: Reference): unknown => {
    const target = states[reference];
    return target ? [target.module, target.fun, target.id, target.name] : groupDigests[~reference];
  };
  for (const members of groups) groupDigests.push(keys.digest(members.map(identify)));

  const digests = states.map((state) => {
    const { module, fun, id, name, sls, saltenv, args, requisites = [], unmatched, unheard } = state;
    const targets = Array.from(requisites, ([kind, references]) => [kind, references.map(identify)]);
    const isRun = !state.onlyProbed && !state.isInherited;
    return keys.digest([module, fun, id, name, sls, saltenv, args, targets, unmatched ?? [], unheard ?? [], isRun]);
  });
  const reactions = listeners.map(({ reacting, changing }) => [identify(reacting), identify(changing)]);
  // By the time that a label is shown, a secret in it may have been replaced and forgotten.
  const labels = labelsOf(states).map((label) => secrets.hide(label));
  return {
    whole: keys.digest([digests, reactions]),
    states: new Map(labels.map((label, index) => [label, digests[index] ?? ''])),
  };
}

/** Only its name tells apart the states that `names` makes of one ID. */
function labelsOf(states: readonly CatalogState[]): string[] {
  const uses = new Map<string, number>();
  for (const { id } of states) uses.set(id, (uses.get(id) ?? 0) + 1);
  return states.map(({ id, module, fun, name }) => {
    const label = `${id} (${module}.${fun})`;
    return uses.get(id) === 1 || name === id ? label : `${label} for ${str(name)}`;
  });
}

/** Each file that an argument names, or that is in a folder which one names, whether or not its state will read it. */
export async function namedFiles({ states }: Catalog, source: FileSource, keys: PlanKeys): Promise<Digests> {
  const named: Digests = new Map();
  const seen = new Set<string>();
  for (const state of states) {
    for (const address of addressesIn([state.name, state.args])) {
      const url = parseSaltUrl(address);
      const saltenv = url?.saltenv ?? str(state.args.get('saltenv') ?? state.saltenv);
      if (!url || seen.has(`${saltenv} ${address}`)) continue;
      seen.add(`${saltenv} ${address}`);
      for (const path of await pathsAt(saltenv, url.path, source)) {
        const entry = await source.find(saltenv, path);
        if (entry) named.set(addressOf(saltenv, path), fileDigest(entry, keys));
      }
    }
  }
  return named;
}

async function pathsAt(saltenv: string, path: string, source: FileSource): Promise<string[]> {
  if (await source.find(saltenv, path)) return [path];
  const folder = posix.join('/', path, '/').slice(1);
  return (await source.list(saltenv)).files.filter((file) => file.startsWith(folder));
}

/** A key can be one too, as in a list of sources with their hashes. */
function addressesIn(value: Value, found: string[] = []): string[] {
  if (typeof value === 'string' && value.startsWith('salt://')) found.push(value);
  else if (isList(value) || isDict(value)) for (const item of value) addressesIn(item, found);
  return found;
}

export function addressOf(saltenv: string, path: string): string {
  return `salt://${posix.normalize(path)}${saltenv === 'base' ? '' : `?saltenv=${saltenv}`}`;
}

export function fileDigest({ hash, mode }: FileEntry, keys: PlanKeys): string {
  return keys.digest([hash, mode]);
}
