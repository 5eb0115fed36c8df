import { BrineError, describeError, dict, type Dict } from '@brine/core';
import type { NeedsPlan, Outcome, Resource } from '@brine/functions';
import { needs } from '../plans';
import { versionText, type Inventory } from './inventory';
import { Refusal } from './manager';
import type { Packages } from './packages';

export function checkRoot(): void {
  if (process.getuid?.() !== 0) throw new BrineError('only root can change packages');
}

/** The plan for packages that the package manager refuses to install, which an earlier state may put right. */
export async function planAfterRefusal(
  packages: Packages,
  names: readonly string[],
  error: unknown,
): Promise<NeedsPlan> {
  if (!(error instanceof Refusal)) throw error;
  const { installed } = await packages.inventory();
  const missing = names.map((name): Resource => ({ kind: 'package', name, mayComeFrom: packages.manager.settings }));
  const changes = new Map(names.map((name) => [name, dict({ old: versionText(installed, name), new: null })]));
  const pending = { comment: wouldInstall(names), changes, hasUnknownEffects: true };
  return { ...needs(missing, pending), comment: describeError(error) };
}

export function wouldInstall(names: readonly string[]): string {
  return `The following packages would be installed/updated: ${names.join(', ')}`;
}

interface Report {
  readonly changesTo: (after: Inventory) => Dict;
  /** The packages that are still not as they should be. */
  readonly failuresIn: (after: Inventory) => readonly string[];
  readonly done: string;
  readonly failed: string;
}

/** Does the work, and then looks at what became of the packages, since even a failure may have changed some. */
export async function carryOut(packages: Packages, work: () => Promise<void>, report: Report): Promise<Outcome> {
  const errors: string[] = [];
  try {
    await work();
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    errors.push(describeError(error));
  }
  const after = await packages.manager.inventory();
  const failures = report.failuresIn(after);
  if (failures.length > 0) errors.unshift(`${report.failed}: ${failures.join(', ')}`);
  return { result: errors.length === 0, comment: errors.join('\n') || report.done, changes: report.changesTo(after) };
}
