import { alreadyRight, bindArguments, flag, optional, type Arguments, type Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { planInstall } from './install';
import { afterSteps, versionChanges, versionText } from './inventory';
import { Packages } from './packages';
import { installParameters, managerParameters, packageList } from './parameters';
import { carryOut, checkRoot } from './transaction';

export const upgradeParameters = {
  ...managerParameters,
  pkgs: optional(packageList, 'The only packages to upgrade. Those that are not installed are passed over.'),
  dist_upgrade: optional(flag, 'With apt, whether other packages may be installed and removed to that end.', false),
};

export const REFUSED_BY_UPGRADE = ['download_only', 'downloadonly', 'minimal', 'obsoletes', 'security', 'exclude'];

export async function planUpgrade(args: Arguments<typeof upgradeParameters>, context: AnyContext): Promise<Plan> {
  if (args.pkgs?.length) {
    const usual = bindArguments({ name: 'pkg.upgrade', parameters: installParameters }, [], new Map());
    const { holds } = await new Packages(context, args).inventory();
    const pkgs = args.pkgs.filter(({ name }) => args.update_holds ?? !holds.has(name));
    return planInstall({ ...usual, ...args, pkgs, only_upgrade: true }, context, 'latest');
  }
  const packages = new Packages(context, args);
  await packages.refresh();
  return planSweep(args.dist_upgrade ? 'dist-upgrade' : 'upgrade', packages);
}

/** Plans a run for which the package manager chooses the packages. */
export async function planSweep(action: 'upgrade' | 'dist-upgrade' | 'autoremove', packages: Packages): Promise<Plan> {
  const request = { action, targets: [] };
  const { installed } = await packages.inventory();
  const predicted = afterSteps(installed, await packages.simulate(request));
  const changes = versionChanges(installed, predicted);
  if (changes.size === 0) return alreadyRight('System is already up-to-date');
  checkRoot();
  return {
    kind: 'change',
    comment: `The following packages would change: ${[...changes.keys()].join(', ')}`,
    changes,
    hasUnknownEffects: true,
    apply: () =>
      carryOut(packages, () => packages.manager.perform(request), {
        changesTo: (after) => versionChanges(installed, after.installed),
        failuresIn: (after) =>
          [...changes.keys()].filter((name) => versionText(after.installed, name) === versionText(installed, name)),
        done: 'Upgrade ran successfully',
        failed: 'The following packages did not change',
      }),
  };
}
