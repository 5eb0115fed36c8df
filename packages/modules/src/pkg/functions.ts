import { dict, type Dict } from '@brine/core';
import { defineHost, flag, optional, text, type HostContext, type HostFunction, type Plan } from '@brine/functions';
import { applyNow } from '../file/edit';
import { holdReport, planHolds } from './holds';
import { planInstall } from './install';
import { Packages } from './packages';
import { choiceParameters, installParameters, managerParameters, packageList } from './parameters';
import { refreshing, REFUSED_BY_INSTALL } from './parameters';
import { planRemoval } from './remove';
import { planSweep, planUpgrade, REFUSED_BY_UPGRADE, upgradeParameters } from './upgrade';
import { wantedBy } from './wanted';

const { refresh, ...withoutRefresh } = managerParameters;

async function changesOf(plan: Promise<Plan>, context: HostContext): Promise<Dict> {
  return (await applyNow(await plan, context)).changes;
}

function removal(action: 'remove' | 'purge', summary: string): HostFunction {
  return defineHost({
    name: `pkg.${action}`,
    summary,
    parameters: {
      name: optional(text, 'The package, or several with commas.'),
      ...choiceParameters,
      ...withoutRefresh,
    },
    run(args, context) {
      const packages = new Packages(context, { ...args, refresh: false });
      return changesOf(planRemoval(action, withCommas(args), packages), context);
    },
  });
}

function withCommas<Args extends { name: string | undefined; pkgs: unknown }>(args: Args): Args {
  return !args.pkgs && args.name?.includes(',') ? { ...args, pkgs: packageList.read(args.name.split(',')) } : args;
}

function holding(hold: boolean, summary: string): HostFunction {
  return defineHost({
    name: hold ? 'pkg.hold' : 'pkg.unhold',
    summary,
    parameters: { name: optional(text, 'The package.'), ...choiceParameters },
    async run(args, context) {
      const packages = new Packages(context);
      const asked = wantedBy(args, packages.manager).map(({ name }) => name);
      const changes = await changesOf(planHolds(new Map(asked.map((name) => [name, hold])), packages), context);
      return new Map(asked.map((name) => [name, changes.get(name) ?? holdReport(name, hold, dict())]));
    },
  });
}

export const pkgFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'pkg.refresh_db',
    summary: 'Refreshes the index. apt tells which parts were fetched, and dnf whether there are upgrades.',
    parameters: withoutRefresh,
    refuses: ['failhard', 'check_update'],
    async run(args, context) {
      const packages = new Packages(context, { ...args, refresh: true });
      const fetched = await packages.manager.refresh();
      return fetched ?? ((await packages.upgrades()).size > 0 || null);
    },
  }),
  defineHost({
    name: 'pkg.install',
    summary: 'Installs packages, or upgrades them, and returns the versions that changed.',
    parameters: {
      name: optional(text, 'The package, or several with commas.'),
      ...installParameters,
      refresh: refreshing(false),
    },
    refuses: REFUSED_BY_INSTALL,
    run: (args, context) => changesOf(planInstall(withCommas(args), context, 'latest'), context),
  }),
  removal('remove', 'Removes packages, and returns the versions that changed.'),
  removal('purge', 'Removes packages with their config files, and returns the versions that changed.'),
  defineHost({
    name: 'pkg.upgrade',
    summary: 'Upgrades every package that is not held, and returns the versions that changed.',
    parameters: { ...upgradeParameters, refresh: refreshing(true) },
    refuses: REFUSED_BY_UPGRADE,
    run: (args, context) => changesOf(planUpgrade(args, context), context),
  }),
  defineHost({
    name: 'pkg.autoremove',
    summary: 'Removes the packages that came as dependencies and that nothing needs any more.',
    parameters: { list_only: optional(flag, 'Whether only to return their names.', false) },
    refuses: ['purge'],
    async run({ list_only }, context) {
      const packages = new Packages(context);
      if (!list_only) return changesOf(planSweep('autoremove', packages), context);
      return (await packages.simulate({ action: 'autoremove', targets: [] })).map(({ name }) => name).sort();
    },
  }),
  holding(true, 'Holds packages at the versions that they have.'),
  holding(false, 'Lifts the holds on packages.'),
];
