import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, type ChangePlan, type HostContext, type NeedsPlan, type Plan } from '@brine/functions';
import { missingPrograms } from '../host/act';
import { Answers } from '../host/answers';
import { needs, onceThere } from '../plans';
import { step } from '../steps';
import { serviceResource } from './find';
import type { Runner, Service, Verb } from './service';
import { setMask } from './systemd';
import { hasMask } from './unit-files';

const PARTICIPLES: Record<Verb, string> = {
  start: 'started',
  stop: 'stopped',
  restart: 'restarted',
  reload: 'reloaded',
  'force-reload': 'forcefully reloaded',
};

export interface Control {
  readonly name: string;
  readonly verb: Verb;
  readonly init_delay?: number | undefined;
  readonly no_block: boolean;
}

export function changeOf(name: string, value = true): Dict {
  return new Map([[name, value]]);
}

export function predictControl(name: string, verb: Verb): NeedsPlan['pending'] {
  const comment = `Service ${name} would be ${PARTICIPLES[verb]}`;
  if (verb === 'stop') return { comment, changes: changeOf(name, false) };
  // Only trying shows whether a daemon accepts its configuration, and what it then creates.
  return { comment, changes: changeOf(name), expected: null, hasUnknownEffects: true };
}

export function planControl(runner: Runner, control: Control, context: HostContext): ChangePlan {
  const { name, verb, init_delay, no_block } = control;
  const prediction = predictControl(name, verb);
  return {
    kind: 'change',
    ...prediction,
    async apply() {
      const hasEnded = await runner.control(verb, no_block, context);
      if (init_delay) await sleep(init_delay * 1000, undefined, { signal: context.signal }).catch(() => undefined);
      const { changes } = prediction;
      if (!hasEnded) return { result: true, comment: `Service ${name} is being ${PARTICIPLES[verb]}`, changes };
      const activity = await runner.activity(new Answers());
      if (activity === (verb === 'stop' ? 'stopped' : 'running'))
        return { result: true, comment: `Service ${name} ${PARTICIPLES[verb]}`, changes };
      const comment = `Service ${name} was ${PARTICIPLES[verb]}, but is ${verb === 'stop' ? 'still' : 'not'} running`;
      return { result: false, comment, changes: verb === 'start' || verb === 'stop' ? dict() : changeOf(name, false) };
    },
  };
}

export function predictBoot(name: string, enable: boolean): NeedsPlan['pending'] {
  return { comment: `Service ${name} would be ${enable ? 'enabled' : 'disabled'}`, changes: changeOf(name) };
}

export async function planBoot(
  service: Service,
  enable: boolean,
  answers: Answers,
  context: HostContext,
): Promise<Plan> {
  const { name, boot, isMasked } = service;
  const wanted = enable ? 'enabled' : 'disabled';
  const position = await boot.position(answers);
  if (position === 'fixed') return alreadyRight(`Service ${name} has no start at boot to switch on or off`);
  if (position === wanted || (isMasked && !enable)) return alreadyRight(`Service ${name} is already ${wanted}`);
  const plan = step(predictBoot(name, enable), `Service ${name} has been ${wanted}`, async () => {
    await boot.set(wanted, context);
    const reached = await boot.position(new Answers());
    if (reached !== wanted && reached !== 'fixed') throw new BrineError(`Service ${name} is still ${reached}`);
  });
  return unlessMasked(service, plan);
}

/** In a dry run, an earlier `service.unmasked` may be about to lift the mask. */
export function unlessMasked({ name, isMasked }: Service, plan: ChangePlan): Plan {
  if (!isMasked) return plan;
  const { kind, apply, ...pending } = plan;
  return { ...needs([serviceResource(name)], pending), comment: `Service ${name} is masked` };
}

export function planMask(name: string, masked: boolean, runtime: boolean, context: HostContext): Plan {
  const manner = runtime ? 'runtime ' : '';
  const wanted = `${manner}${masked ? 'masked' : 'unmasked'}`;
  if (hasMask(name, runtime) === masked) return alreadyRight(`Service ${name} is already ${wanted}`);
  const prediction = {
    comment: `Service ${name} would be ${wanted}`,
    changes: dict({ [`${manner}masked`]: dict({ old: !masked, new: masked }) }),
    creates: masked ? [] : [serviceResource(name)],
  };
  const plan = step(prediction, `Service ${name} was ${wanted}`, async () => {
    await setMask(name, masked, runtime, context);
    if (hasMask(name, runtime) !== masked) throw new BrineError(`Service ${name} could not be ${wanted}`);
  });
  return onceThere(missingPrograms('systemctl'), plan);
}
