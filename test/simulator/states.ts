import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, dict, str, type Call, type DeclaredState, type StateResult, type StateSource } from '@brine/core';
import { Registry, Returned } from '@brine/functions';
import { unchanged } from '../../packages/engine/src/ending';
import { keyOf, resultFor } from '../../packages/engine/src/result';
import { builtInFunctions } from '../../packages/minion/src/built-ins';
import type { Job } from '../../packages/minion/src/context';
import type { SimulatedMinion } from './minion';

/** A real run sends its results every 40 ms. These states take 1.6 ms each, and no CPU. */
const BATCH = { states: 25, ms: 40 };

const hostFunctions = new Registry(builtInFunctions).names();

function refuse(): never {
  throw new BrineError('a simulated minion has no host');
}

/** Asks for the catalog and the manifest as a real run does, and reports every state as already right. */
export async function applyStates({ args }: Call, minion: SimulatedMinion, job: Job): Promise<Returned> {
  const source: StateSource = args[0] === undefined ? { kind: 'top' } : { kind: 'sls', names: str(args[0]).split(',') };
  const { result, pillar } = await minion.upstream.compile({
    job,
    facts: minion.facts,
    request: { source, goal: 'catalog', test: false },
    hostFunctions,
    hostFor: refuse,
    transforms: refuse,
  });
  if (pillar) minion.pillar = pillar;
  if (result.kind === 'failed') return new Returned([...result.errors], 1, 'highstate');
  if (result.kind !== 'catalog') refuse();

  const { states } = result.catalog;
  await minion.upstream.files(job.signal).find('base', 'top.sls');
  const value = dict();
  for (let first = 0; first < states.length; first += BATCH.states) {
    await sleep(BATCH.ms);
    const batch = states.slice(first, first + BATCH.states).map((state, index) => resultOf(state, first + index));
    job.onResults(batch, states.length);
    for (const { key, fields } of batch) value.set(key, fields);
  }
  return new Returned(value, 0, 'highstate');
}

function resultOf(state: DeclaredState, runNumber: number): StateResult {
  const started = { startedAt: performance.now(), startTime: new Date() };
  const entry = { state, key: keyOf(state), parent: undefined, runNumber, warnings: new Set<string>(), ...started };
  return resultFor(entry, unchanged(true, `${str(state.name)} is in the correct state`), false);
}
