import * as z from 'zod/mini';
import type { DeclaredState } from './catalog';
import { dictSchema, placeSchema, struct, valueSchema } from './values/schemas';
import { dict, isDict, isList, type Dict, type Value } from './values/value';

export const DELAYED_ARGUMENT = 'delayed_render';

const NUMBER_KEY = '__call__';

/** One entry of a state's `delayed_render`. */
export interface DelayedCall {
  readonly kind: 'block' | 'sls';
  readonly name: string;
  /** Which of its compile's calls this is. Only an entry that the compiler has seen has a number. */
  readonly number: number | undefined;
}

/** A call as a catalog holds it: as it was written, and numbered. */
export function delayedEntry({ kind, name, number }: DelayedCall): Dict {
  return dict({ [kind]: name, [NUMBER_KEY]: number });
}

/** The calls in a state's arguments. An entry of any other shape is undefined. */
export function delayedCallsOf({ args }: Pick<DeclaredState, 'args'>): (DelayedCall | undefined)[] {
  const entries = args.get(DELAYED_ARGUMENT) ?? [];
  return isList(entries) ? entries.map(readEntry) : [undefined];
}

/** The files of the roots in which a call's text may stand. */
export function filesOfDelayedCall(
  { kind, name }: DelayedCall,
  caller: Pick<DeclaredState, 'sls' | 'place'>,
): string[] {
  const filesOf = (stem: string): string[] => [`${stem}.sls`, `${stem}/init.sls`];
  if (kind === 'block') return [caller.place.file, ...filesOf(caller.sls.replaceAll('.', '/'))];
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const folders = dots > 0 ? caller.place.file.split('/').slice(0, -dots) : [];
  return filesOf([...folders, ...name.slice(dots).split('.')].join('/'));
}

function readEntry(entry: Value): DelayedCall | undefined {
  if (!isDict(entry)) return undefined;
  const kind = entry.has('block') ? 'block' : 'sls';
  const [name, number] = [entry.get(kind), entry.get(NUMBER_KEY)];
  if (typeof name !== 'string' && typeof name !== 'number') return undefined;
  if (entry.size > (number === undefined ? 1 : 2)) return undefined;
  return { kind, name: String(name), number: typeof number === 'number' ? number : undefined };
}

export const delayedRequestSchema = struct({
  /** The compile that gave the caller's catalog, by the name that came with it. */
  scope: z.string(),
  /** The caller's key, and the position in its list. With `scope` they tell a repeat from a new callback. */
  caller: z.string(),
  entry: z.int(),
  call: z.int(),
  prevRet: dictSchema,
  /** As the caller's run now has them, which `reload_grains` and `reload_pillar` may have changed. */
  grains: dictSchema,
  pillar: dictSchema,
});

/** A run's callback for one delayed render. */
export type DelayedRequest = z.output<typeof delayedRequestSchema>;

/** The host call, with an environment and an SLS name, by which a delayed render asks whether an include has run. */
export const FINISHED_SLS = '(finished sls)';

export const finishedSlsSchema = struct({
  states: z.array(
    struct({ module: z.string(), fun: z.string(), id: z.string(), name: valueSchema, place: placeSchema }),
  ),
  includes: z.array(z.string()),
});

export type FinishedSls = z.output<typeof finishedSlsSchema>;
