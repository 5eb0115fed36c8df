import { dict, type Dict } from '@brine/core';
import { alreadyRight, type Plan, type Resource } from '@brine/functions';
import { onceThere } from '../plans';
import type { PackageManager } from './manager';
import type { Packages } from './packages';
import { carryOut, checkRoot } from './transaction';

export function holdChange(hold: boolean, { unheld }: PackageManager): Dict {
  return dict(hold ? { old: unheld, new: 'hold' } : { old: 'hold', new: unheld });
}

export async function setHolds(manager: PackageManager, names: readonly string[], hold: boolean): Promise<void> {
  if (names.length > 0) await manager.setHolds(names, hold);
}

/** One package's entry in what `pkg.hold` and `pkg.unhold` return. */
export function holdReport(name: string, hold: boolean, changes: Dict): Dict {
  const [changed, kept] = hold ? ['now being', 'already set to be'] : ['no longer being', 'already set not to be'];
  return dict({
    name,
    changes,
    result: true,
    comment: `Package ${name} is ${changes.size > 0 ? changed : kept} held.`,
  });
}

/** Plans for each package to be held or not. */
export async function planHolds(wanted: ReadonlyMap<string, boolean>, packages: Packages): Promise<Plan> {
  const { manager } = packages;
  const { holds, installed } = await packages.inventory();
  const due = [...wanted].filter(([name, hold]) => holds.has(name) !== hold);
  if (due.length === 0) return alreadyRight('No changes made');
  checkRoot();
  const namesTo = (hold: boolean): string[] => due.filter((each) => each[1] === hold).map(([name]) => name);
  const absent = namesTo(true).filter((name) => !installed.has(name));
  const offers = await manager.offers(absent);
  const unknown = absent
    .filter((name) => offers.get(name)?.candidate === undefined)
    .map((name): Resource => ({ kind: 'package', name, mayComeFrom: manager.settings }));
  const reportOn = (moved: typeof due): Dict =>
    new Map(moved.map(([name, hold]) => [name, holdReport(name, hold, holdChange(hold, manager))]));
  const summary = (verb: string): string =>
    due.map(([name, hold]) => `Package ${name} ${verb} ${hold ? 'held' : 'unheld'}`).join('\n');
  const work = async (): Promise<void> => {
    for (const hold of [true, false]) await setHolds(manager, namesTo(hold), hold);
  };
  return onceThere([...manager.missingForHolds(), ...unknown], {
    kind: 'change',
    comment: summary('would be'),
    changes: reportOn(due),
    apply: () =>
      carryOut(packages, work, {
        changesTo: (after) => reportOn(due.filter(([name, hold]) => after.holds.has(name) === hold)),
        failuresIn: (after) => due.filter(([name, hold]) => after.holds.has(name) !== hold).map(([name]) => name),
        done: summary('is now'),
        failed: 'The holds of these packages did not change',
      }),
  });
}
