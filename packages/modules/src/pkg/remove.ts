import { compileGlob, dict, isGlob, type Dict } from '@brine/core';
import { alreadyRight, type Plan } from '@brine/functions';
import { afterSteps, versionChanges, type Inventory, type Step, type Versions } from './inventory';
import type { Target } from './manager';
import type { Packages } from './packages';
import { carryOut, checkRoot } from './transaction';
import { versionTest, wantedBy, type Choice } from './wanted';

type Action = 'remove' | 'purge';
type Remains = Pick<Inventory, 'present' | 'removed'>;

export async function planRemoval(action: Action, choice: Choice, packages: Packages): Promise<Plan> {
  const { manager } = packages;
  const before = await packages.inventory();
  const targetsIn = ({ present, removed }: Remains): Target[] => [
    ...matching(choice, present, packages),
    ...(action === 'purge' ? matching(choice, removed, packages) : []),
  ];
  const targets = targetsIn(before);
  if (targets.length === 0) return alreadyRight('All specified packages are already absent');
  checkRoot();
  const request = { action, targets };
  const names = [...new Set(targets.map(({ name }) => name))].join(', ');
  const changesTo = (after: Remains): Dict => {
    const installed = versionChanges(before.present, after.present);
    if (action === 'remove' || manager.kind !== 'apt') return installed;
    return dict({ removed: versionChanges(before.removed, after.removed), installed });
  };
  return {
    kind: 'change',
    comment: `The following packages would be ${action}d: ${names}`,
    changes: changesTo(remainsAfter(before, targets, await packages.simulate(request))),
    hasUnknownEffects: true,
    apply: () =>
      carryOut(packages, () => manager.perform(request), {
        changesTo,
        failuresIn: (after) => targetsIn(after).map(({ name }) => name),
        done: `The following packages were ${action}d: ${names}`,
        failed: `The following packages failed to ${action}`,
      }),
  };
}

function remainsAfter({ present, removed }: Remains, targets: readonly Target[], steps: readonly Step[]): Remains {
  const names = new Set(targets.map(({ name }) => name));
  return { present: afterSteps(present, steps), removed: new Map([...removed].filter(([name]) => !names.has(name))) };
}

/** A target names a version only when it is one of several that are installed. */
function matching(choice: Choice, versions: Versions, { manager }: Packages): Target[] {
  return wantedBy(choice, manager, { globs: true }).flatMap(({ name: pattern, version: conditions }) => {
    const fits = conditions === undefined ? () => true : versionTest(conditions, manager, choice);
    const names = isGlob(pattern) ? [...versions.keys()].filter(compileGlob(pattern)) : [pattern];
    return names.flatMap((name) => {
      const all = versions.get(name) ?? [];
      const doomed = all.filter(fits);
      return doomed.length > 0 && doomed.length === all.length
        ? [{ name }]
        : doomed.map((version) => ({ name, version }));
    });
  });
}
