import { describeError, isDict, isList, str, type Dict, type Value } from '@brine/core';
import { parseTarget } from '@brine/target';
import { BadSettingError } from './check-settings';
import type { DaemonSettings, LoadedConfig } from './daemon-settings';
import type { Role } from './places';
import type { ConfigReport } from './review';
import { located, placeOfSetting, readWrittenConfig } from './written-config';

/** A setting that Brine reads, with a value that it would stumble over. `path` starts with the setting's name. */
export interface ValueFault {
  readonly path: readonly Value[];
  readonly reason: string;
  readonly isFatal?: boolean;
}

export interface Inspection<Settings> {
  readonly dir: string;
  readonly role: Role;
  readonly load: (overrides: Dict) => LoadedConfig<Settings>;
  /** What only the packages above this one can judge. */
  readonly faultsIn: (settings: Settings) => ValueFault[];
}

/** The whole report for `--check-config`. Unlike a daemon's start it goes on past a bad value, and looks into values. */
export function inspectConfig<Settings extends DaemonSettings>({ dir, role, load, faultsIn }: Inspection<Settings>) {
  const { loaded, badValues } = loadPastBadValues(load);
  const { settings } = loaded;
  const written = readWrittenConfig(dir, role);
  const report: ConfigReport = { fatal: [...badValues, ...loaded.report.fatal], warnings: [] };
  const faults = [...faultsIn(settings), ...nodegroupFaults(settings.nodegroups), ...lookUpsIn(written.values, [])];
  for (const { path, reason, isFatal } of faults) {
    const message = located(placeOfSetting(written, path), `'${path.map(str).join(':')}' ${reason}`);
    report[isFatal ? 'fatal' : 'warnings'].push(message);
  }
  report.warnings.push(...loaded.report.warnings);
  return { settings, report };
}

function loadPastBadValues<Settings>(load: Inspection<Settings>['load']) {
  const badValues: string[] = [];
  const unwritten: Dict = new Map();
  for (;;) {
    try {
      return { loaded: load(unwritten), badValues };
    } catch (error) {
      if (!(error instanceof BadSettingError) || unwritten.has(error.setting)) throw error;
      badValues.push(located(error.place, error.message));
      unwritten.set(error.setting, null);
    }
  }
}

function nodegroupFaults(nodegroups: Dict): ValueFault[] {
  return [...nodegroups.keys()].flatMap((name) => {
    try {
      parseTarget(str(name), { type: 'nodegroup', nodegroups });
      return [];
    } catch (error) {
      return {
        path: ['nodegroups', name],
        reason: `cannot be a target: ${describeError(error).split('\n', 1).join('')}`,
      };
    }
  });
}

function lookUpsIn(value: Value, path: readonly Value[]): ValueFault[] {
  if (isDict(value) || isList(value)) {
    return [...value.entries()].flatMap(([key, item]) => lookUpsIn(item, [...path, key]));
  }
  const isLookUp = typeof value === 'string' && value.startsWith('sdb://');
  return isLookUp ? [{ path, reason: 'is not looked up: Brine has no sdb, and takes the address for the value' }] : [];
}
