import { BrineError, str, type Awaitable, type Call, type FunctionReturn, type Value } from '@brine/core';
import { returnOf, type Returned } from '@brine/functions';
import type { Job } from '../../packages/minion/src/context';
import type { SimulatedMinion } from './minion';
import { applyStates } from './states';

type SimulatedFunction = (call: Call, minion: SimulatedMinion, job: Job) => Awaitable<Value | Returned>;

/** All that a simulated minion can run. */
const FUNCTIONS: Readonly<Record<string, SimulatedFunction>> = {
  'test.ping': () => true,
  'grains.get': ({ args }, { facts }) => facts.grains.get(args[0] ?? null) ?? '',
  'pillar.get': ({ args }, { pillar }) => pillar.get(args[0] ?? null) ?? '',
  'mine.send': publishGrain,
  'state.apply': applyStates,
};

/** Publishes a grain under its own name. */
async function publishGrain({ args }: Call, { facts, upstream }: SimulatedMinion, { signal }: Job): Promise<boolean> {
  const name = str(args[0] ?? null);
  const faults = await upstream.mine.edit(
    { put: [{ name, value: facts.grains.get(name) ?? null }], remove: [] },
    signal,
  );
  return faults.length === 0;
}

export function perform([call, ...more]: readonly Call[], minion: SimulatedMinion, job: Job): Promise<FunctionReturn> {
  return returnOf(async () => {
    const run = call && FUNCTIONS[call.fun];
    if (run && more.length === 0) return run(call, minion, job);
    throw new BrineError(`a simulated minion runs one of ${Object.keys(FUNCTIONS).join(', ')}`);
  });
}
