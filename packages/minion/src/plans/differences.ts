import type { StateResult } from '@brine/core';
import type { CatalogDigests, Digests, Findings, Inputs, Prediction } from './record';

const FATES = {
  change: 'make changes',
  uncertain: 'make changes, with a result that cannot be known',
  'change and fail': 'make changes and then fail',
  fail: 'fail',
} as const;

export function inputDifferences(reviewed: Inputs, now: Inputs): string[] {
  return [
    ...catalogDifferences(reviewed.catalog, now.catalog),
    ...edits('the file', reviewed.files, now.files),
    ...edits('the pillar key', reviewed.pillar, now.pillar),
  ];
}

export function catalogDifferences(reviewed: CatalogDigests, now: CatalogDigests): string[] {
  if (reviewed.whole === now.whole) return [];
  const differences = edits('the state', reviewed.states, now.states);
  return differences.length > 0 ? differences : ['the order of the states, or what they listen to, has changed'];
}

/** A file that only one of the runs read or wrote follows from some other difference, or from what was unknown. */
export function findingDifferences(reviewed: Findings, now: Findings, results: readonly StateResult[]): string[] {
  const unrendered = broughtByPending(reviewed, results);
  const keys = new Set([...reviewed.predictions.keys(), ...now.predictions.keys()]);
  const predictions = [...keys].flatMap((key) => {
    const change = predictionChange(reviewed.predictions.get(key), now.predictions.get(key));
    return change === undefined || unrendered.has(key) ? [] : `the state ${labelOf(key)} ${change}`;
  });
  return [
    ...changedIn(reviewed.read, now.read).map((address) => `the file ${address} has changed`),
    ...predictions,
    ...changedIn(reviewed.found, now.found).map((path) => `${path} has changed on the host`),
    ...changedIn(reviewed.written, now.written).map((path) => `${path} would be given other contents`),
  ];
}

/** The keys of the delayed states that the dry run could not render, because a caller above them was pending. */
export function broughtByPending({ predictions }: Findings, results: readonly StateResult[]): Set<string> {
  const brought = new Set<string>();
  for (const result of results) if (isUnrendered(result, predictions, brought)) brought.add(result.key);
  return brought;
}

/** `earlier` holds those already found. A caller always ends before its delayed states. */
export function isUnrendered({ fields }: StateResult, predictions: Findings['predictions'], earlier: Set<string>) {
  const caller = fields.get('__parent__');
  return typeof caller === 'string' && (predictions.has(caller) || earlier.has(caller));
}

/** An uncertain state may end in any way, and a guess may give way to knowledge. But it may not become another guess. */
function predictionChange(reviewed: Prediction | undefined, now: Prediction | undefined): string | undefined {
  if (!reviewed) return now && `had nothing to do, and would now ${FATES[now[0]]}`;
  const [[fate, changes], [fateNow, changesNow = null] = []] = [reviewed, now];
  if (fate === 'uncertain')
    return fateNow === fate && changes && changesNow && changes !== changesNow ? 'would make other changes' : undefined;
  if (fateNow === undefined) return 'no longer has anything to do';
  if (fateNow !== fate) return `would now ${FATES[fateNow]}`;
  return changes === changesNow ? undefined : 'would make other changes';
}

function edits(kind: string, reviewed: Digests, now: Digests): string[] {
  const onlyIn = (some: Digests, others: Digests) => [...some.keys()].filter((name) => !others.has(name));
  return [
    ...changedIn(reviewed, now).map((name) => `${kind} ${name} has changed`),
    ...onlyIn(now, reviewed).map((name) => `${kind} ${name} is new`),
    ...onlyIn(reviewed, now).map((name) => `${kind} ${name} is gone`),
  ];
}

function changedIn(reviewed: Digests, now: Digests): string[] {
  return [...reviewed].flatMap(([name, digest]) => ((now.get(name) ?? digest) === digest ? [] : [name]));
}

function labelOf(key: string): string {
  const [module = '', id = '', ...rest] = key.split('_|-');
  return `${id} (${module}.${rest.at(-1) ?? ''})`;
}
