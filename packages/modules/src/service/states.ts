import { BrineError } from '@brine/core';
import { alreadyRight, anything, defineState, flag, number, optional } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Plan, PlanContext } from '@brine/functions';
import { Answers } from '../host/answers';
import { needs } from '../plans';
import { inSteps } from '../steps';
import { findService, serviceResource } from './find';
import { name, no_block, runtime, sig, unmasking } from './parameters';
import { planBoot, planControl, planMask, predictBoot, predictControl, unlessMasked } from './plans';
import type { Activity, Service, Verb } from './service';
import { hasMask } from './unit-files';

const activityParameters = {
  name,
  enable: optional(flag, 'Whether it starts at boot. By default that is left alone.'),
  sig,
  init_delay: optional(number, 'The seconds to wait before looking whether it worked.'),
  no_block,
  ...unmasking,
  enabled: optional(anything, 'A common slip for enable, which fails the state.'),
};

const runningParameters = {
  ...activityParameters,
  reload: optional(flag, 'Whether a watched change reloads it, in place of a restart.', false),
  force: optional(flag, 'With reload: whether to restart a service that cannot reload.', false),
  full_restart: optional(flag, 'The same as a restart, on systemd and SysV.', false),
};

type ActivityArguments = Arguments<typeof activityParameters>;
type Unmasking = Arguments<typeof unmasking>;

/** The service as it is once the masks that the state lifts are gone, and the plans that lift them. */
function unmasked(service: Service, args: Unmasking, context: PlanContext): { service: Service; lifting: Plan[] } {
  const masks = [false, true].filter((isRuntime) => hasMask(service.name, isRuntime));
  const lifted = masks.filter((isRuntime) => (isRuntime ? args.unmask_runtime : args.unmask));
  return {
    service: lifted.length > 0 && lifted.length === masks.length ? { ...service, isMasked: false } : service,
    lifting: lifted.map((isRuntime) => planMask(service.name, false, isRuntime, context)),
  };
}

/** `choose` names what is to be done to a service in a given condition, if anything. */
async function planActivity(
  args: ActivityArguments,
  goal: 'running' | 'dead',
  choose: (activity: Activity) => Verb | undefined,
  context: PlanContext,
): Promise<Plan> {
  const { name, enable } = args;
  if (args.enabled !== undefined)
    throw new BrineError(`Service ${name} has no option 'enabled'. Did you mean 'enable'?`);
  const answers = context.observations.of(Answers);
  const found = await findService(name, answers, args.sig);
  if (!found && goal === 'dead') return unavailable(name);
  // A reaction comes after the state itself, which will have started the service.
  if (!found) return needs([serviceResource(name)], predictControl(name, choose('running') ?? 'start'));

  const { service, lifting } = unmasked(found, args, context);
  const boot = enable === undefined ? undefined : await planBoot(service, enable, answers, context);
  const { runner } = service;
  if (!runner) return inSteps([...lifting, boot], `systemd is not running, so ${name} is neither started nor stopped`);
  const verb = choose(await runner.activity(answers));
  const control = verb && planControl(runner, { ...args, verb }, context);
  const allowed = control && verb !== 'stop' ? unlessMasked(service, control) : control;
  return inSteps([...lifting, allowed, boot], `The service ${name} is already ${goal}`);
}

function unavailable(name: string): Plan {
  return alreadyRight(`The named service ${name} is not available`);
}

function planDead(args: ActivityArguments, context: PlanContext): Promise<Plan> {
  return planActivity(args, 'dead', (activity) => (activity === 'stopped' ? undefined : 'stop'), context);
}

export const serviceStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'service.running',
    summary: 'Keeps a service running, and restarts or reloads it when a state that it watches has changed.',
    parameters: runningParameters,
    plan: (args, context) =>
      planActivity(args, 'running', (activity) => (activity === 'running' ? undefined : 'start'), context),
    react(args, context) {
      const reload = args.force ? 'force-reload' : 'reload';
      const refresh = args.reload ? reload : 'restart';
      return planActivity(args, 'running', (activity) => (activity === 'running' ? refresh : 'start'), context);
    },
  }),
  defineState({
    name: 'service.dead',
    summary: 'Keeps a service stopped.',
    parameters: activityParameters,
    plan: planDead,
    react: planDead,
  }),
  defineState({
    name: 'service.enabled',
    summary: 'Makes a service start at boot, and leaves alone whether it runs now.',
    parameters: { name, no_block, ...unmasking },
    async plan(args, context) {
      const answers = context.observations.of(Answers);
      const found = await findService(args.name, answers);
      if (!found) return needs([serviceResource(args.name)], predictBoot(args.name, true));
      const { service, lifting } = unmasked(found, args, context);
      const boot = await planBoot(service, true, answers, context);
      return inSteps([...lifting, boot], boot.comment);
    },
  }),
  defineState({
    name: 'service.disabled',
    summary: 'Keeps a service from starting at boot, and leaves alone whether it runs now.',
    parameters: { name, no_block },
    async plan({ name }, context) {
      const answers = context.observations.of(Answers);
      const service = await findService(name, answers);
      return service ? planBoot(service, false, answers, context) : unavailable(name);
    },
  }),
  defineState({
    name: 'service.masked',
    summary: 'Masks a systemd unit, so that nothing can start it.',
    parameters: { name, runtime },
    plan: ({ name, runtime }, context) => planMask(name, true, runtime, context),
  }),
  defineState({
    name: 'service.unmasked',
    summary: 'Lifts the mask of a systemd unit.',
    parameters: { name, runtime },
    plan: ({ name, runtime }, context) => planMask(name, false, runtime, context),
  }),
];
