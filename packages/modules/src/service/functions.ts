import { BrineError, compileGlob, isGlob, type Value } from '@brine/core';
import { defineHost, defineQuery, required, text } from '@brine/functions';
import type { Arguments, HostContext, HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { Answers } from '../host/answers';
import { which } from '../host/query';
import { plainName } from '../host/word';
import { findService } from './find';
import { name, no_block, runtime, sig, unmasking } from './parameters';
import { planBoot, planMask } from './plans';
import type { Service, Verb } from './service';
import { listing, reloadSystemd, unitProperties } from './systemd';
import { scriptNames, startsAtBoot } from './sysv';
import { findUnitFile, hasMask, isSystemdRunning, serviceNameOf, unitNameOf, unitsWithFiles } from './unit-files';

const actingParameters = { name, no_block, ...unmasking };

const VERBS: readonly (readonly [Verb, string])[] = [
  ['start', 'Starts a service.'],
  ['stop', 'Stops a service.'],
  ['restart', 'Restarts a service.'],
  ['reload', 'Makes a service read its configuration again.'],
  ['force-reload', 'Reloads a service, or restarts one that cannot reload.'],
];

async function serviceToActOn(args: Arguments<typeof actingParameters>, context: HostContext): Promise<Service> {
  if (args.unmask) await applyNow(planMask(args.name, false, false, context), context);
  if (args.unmask_runtime) await applyNow(planMask(args.name, false, true, context), context);
  const service = await findService(args.name, new Answers());
  if (!service) throw new BrineError(`The named service ${args.name} is not available`);
  return service;
}

async function isRunning(name: string, answers: Answers, sig?: string): Promise<boolean> {
  const service = plainName.read(name) === undefined ? undefined : await findService(name, answers, sig);
  return (await service?.runner?.activity(answers)) === 'running';
}

async function isEnabled(name: string): Promise<boolean> {
  const answers = new Answers();
  const service = await findService(name, answers);
  return service !== undefined && !service.isMasked && (await service.boot.position(answers)) !== 'disabled';
}

function allNames(): string[] {
  return sorted([...(isSystemdRunning() ? unitsWithFiles() : []), ...scriptNames()]);
}

async function namesAtBoot(position: 'enabled' | 'disabled'): Promise<string[]> {
  const isSystemd = isSystemdRunning();
  const units = isSystemd ? await listing('list-unit-files', new Answers()) : [];
  const scripts = scriptNames().filter((name) => !isSystemd || !findUnitFile(unitNameOf(name)));
  return sorted([
    ...units.flatMap(([unit = '', state]) => (state === position ? [unit] : [])),
    ...scripts.filter((name) => startsAtBoot(name) === (position === 'enabled')),
  ]);
}

function sorted(units: readonly string[]): string[] {
  return [...new Set(units.map(serviceNameOf))].sort();
}

async function statuses(names: readonly string[]): Promise<Map<string, boolean>> {
  const answers = new Answers();
  const found = new Map<string, boolean>();
  for (const name of names) found.set(name, await isRunning(name, answers));
  return found;
}

function question(fun: string, summary: string, answer: (name: string) => Promise<Value>): HostFunction {
  return defineQuery({ name: `service.${fun}`, summary, parameters: { name }, run: ({ name }) => answer(name) });
}

function list(fun: string, summary: string, run: () => Promise<string[]> | string[]): HostFunction {
  return defineQuery({ name: `service.${fun}`, summary, parameters: {}, run });
}

const isAvailable = async (name: string): Promise<boolean> => (await findService(name, new Answers())) !== undefined;

export const serviceFunctions: readonly HostFunction[] = [
  ...VERBS.map(([verb, summary]) =>
    defineHost({
      name: `service.${verb.replace('-', '_')}`,
      summary,
      parameters: actingParameters,
      async run(args, context) {
        const { runner } = await serviceToActOn(args, context);
        if (!runner) throw new BrineError(`systemd is not running, and ${args.name} has no init script`);
        await runner.control(verb, args.no_block, context);
        return true;
      },
    }),
  ),
  ...[true, false].map((enable) =>
    defineHost({
      name: enable ? 'service.enable' : 'service.disable',
      summary: enable ? 'Makes a service start at boot.' : 'Keeps a service from starting at boot.',
      parameters: actingParameters,
      async run(args, context) {
        const plan = await planBoot(await serviceToActOn(args, context), enable, new Answers(), context);
        return (await applyNow(plan, context)).result;
      },
    }),
  ),
  ...[true, false].map((masked) =>
    defineHost({
      name: masked ? 'service.mask' : 'service.unmask',
      summary: masked ? 'Masks a systemd unit.' : 'Lifts the mask of a systemd unit.',
      parameters: { name, runtime },
      run: async ({ name, runtime }, context) =>
        (await applyNow(planMask(name, masked, runtime, context), context)).result,
    }),
  ),
  defineHost({
    name: 'service.systemctl_reload',
    summary: 'Makes systemd read its unit files again, if it is running.',
    parameters: {},
    async run(_, context) {
      if (isSystemdRunning()) await reloadSystemd(context);
      return true;
    },
  }),
  defineQuery({
    name: 'service.status',
    summary: 'Returns whether a service is running; for a glob, a mapping.',
    parameters: { name: required(text, 'The name of the service, or a glob.'), sig },
    run: ({ name, sig }) =>
      isGlob(name) ? statuses(allNames().filter(compileGlob(name))) : isRunning(name, new Answers(), sig),
  }),
  defineQuery({
    name: 'service.masked',
    summary: 'Returns whether a systemd unit is masked.',
    parameters: { name, runtime },
    run: ({ name, runtime }) => hasMask(name, runtime),
  }),
  defineQuery({
    name: 'service.offline',
    summary: 'Returns whether systemd is installed but not running.',
    parameters: {},
    run: () => !isSystemdRunning() && which('systemctl') !== undefined,
  }),
  question('available', 'Returns whether there is such a service.', isAvailable),
  question('missing', 'Returns whether there is no such service.', async (name) => !(await isAvailable(name))),
  question('enabled', 'Returns whether a service starts at boot.', isEnabled),
  question('disabled', 'Returns whether a service does not start at boot.', async (name) => !(await isEnabled(name))),
  question('show', "Returns a systemd unit's properties, as text.", (name) => unitProperties(unitNameOf(name))),
  list('get_all', 'Lists the services.', allNames),
  list('get_enabled', 'Lists the services that start at boot.', () => namesAtBoot('enabled')),
  list('get_disabled', 'Lists the services that could start at boot, and do not.', () => namesAtBoot('disabled')),
  list('get_running', 'Lists the services that are running.', async () => {
    if (!isSystemdRunning()) return [...(await statuses(allNames()))].flatMap(([name, runs]) => (runs ? [name] : []));
    const units = await listing('list-units', new Answers());
    return sorted(units.flatMap(([unit = '', , , detail]) => (detail === 'running' ? [unit] : [])));
  }),
];
