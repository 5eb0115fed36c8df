import { defineState, flag, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Plan, PlanContext } from '@brine/functions';
import { planHolds } from './holds';
import { planInstall, type InstallArguments } from './install';
import { Packages } from './packages';
import { choiceParameters, installParameters, managerParameters, refreshing, REFUSED_BY_INSTALL } from './parameters';
import { planRemoval } from './remove';
import { planUpgrade, REFUSED_BY_UPGRADE, upgradeParameters } from './upgrade';
import { wantedBy, type Choice } from './wanted';

const name = required(text, 'The package.');
const removalParameters = {
  name: required(text, 'The package, or a glob.'),
  ...choiceParameters,
  ...managerParameters,
};
const { version, sources, ...latestParameters } = installParameters;

const planInstalled = (args: InstallArguments, context: PlanContext): Promise<Plan> => planInstall(args, context);

function planLatest(args: Omit<InstallArguments, 'version' | 'sources'>, context: PlanContext): Promise<Plan> {
  const pkgs = args.pkgs?.map((listed) => ({ ...listed, detail: undefined }));
  return planInstall({ ...args, pkgs, version: undefined, sources: undefined }, context, 'latest');
}

function removal(action: 'remove' | 'purge', summary: string): DeclaredStateFunction {
  const plan = (args: Arguments<typeof removalParameters>, context: PlanContext): Promise<Plan> =>
    planRemoval(action, args, new Packages(context, args));
  return defineState({ name: `pkg.${action}d`, summary, parameters: removalParameters, plan, react: plan });
}

/** With `unholdOthers`, no hold stays but those that are asked for. */
async function planHeld(choice: Choice, hold: boolean, unholdOthers: boolean, context: PlanContext): Promise<Plan> {
  const packages = new Packages(context);
  const others = unholdOthers ? [...(await packages.inventory()).holds] : [];
  const named = wantedBy(choice, packages.manager).map((wanted) => [wanted.name, hold] as const);
  return planHolds(new Map([...others.map((other) => [other, false] as const), ...named]), packages);
}

const holdParameters = { name, pkgs: choiceParameters.pkgs };
const ANY_VERSION = { version: undefined, normalize: true, ignore_epoch: undefined };

export const pkgStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'pkg.installed',
    summary: 'Keeps packages installed, at any version or at a given one.',
    parameters: { name, ...installParameters },
    refuses: REFUSED_BY_INSTALL,
    plan: planInstalled,
    react: planInstalled,
  }),
  defineState({
    name: 'pkg.latest',
    summary: 'Keeps packages at the newest version that the repositories offer.',
    parameters: { name, ...latestParameters },
    refuses: [...REFUSED_BY_INSTALL, 'sources'],
    plan: planLatest,
    react: planLatest,
  }),
  removal('remove', 'Keeps packages off the host, and leaves their config files.'),
  removal('purge', 'Keeps packages off the host, and with apt their config files too.'),
  defineState({
    name: 'pkg.uptodate',
    summary: 'Keeps every installed package that is not held at its newest version.',
    parameters: {
      name: required(text, 'A label.'),
      ...upgradeParameters,
      refresh: refreshing(false),
    },
    refuses: REFUSED_BY_UPGRADE,
    plan: planUpgrade,
  }),
  defineState({
    name: 'pkg.held',
    summary: 'Holds packages at the versions that they have.',
    parameters: { ...holdParameters, replace: optional(flag, 'Whether every other hold is lifted.', false) },
    refuses: ['version'],
    plan: (args, context) => planHeld({ ...args, ...ANY_VERSION }, true, args.replace, context),
  }),
  defineState({
    name: 'pkg.unheld',
    summary: 'Lifts the holds on packages.',
    parameters: { ...holdParameters, all: optional(flag, 'Whether every hold is lifted.', false) },
    refuses: ['version'],
    plan: ({ all, ...args }, context) =>
      planHeld({ ...args, ...ANY_VERSION, pkgs: all ? [] : args.pkgs }, false, all, context),
  }),
];
