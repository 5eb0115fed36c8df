import type { MasterSettings } from '@brine/config';
import { Registry } from '@brine/functions';
import { absentFiles, loadRules } from './reactor/rules';
import { runnerFunctions } from './runners';

/** What a master would say of its `reactor` as it starts. */
export function reactorFaults(settings: MasterSettings): string[] {
  const { rules, faults } = loadRules(settings.reactor);
  return [...faults, ...absentFiles(rules, settings)];
}

/** Throws if there is no such runner. */
export function assertRunner(fun: string): void {
  new Registry(runnerFunctions).get(fun);
}
