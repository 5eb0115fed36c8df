import { inspectConfig, type DaemonSettings, type Inspection, type ValueFault } from '@brine/config';
import { describeError, IS_PACKAGED } from '@brine/core';
import { OUTPUTTERS, printable } from '@brine/output';
import { pipelineOf } from '@brine/render';
import { loadSchedule } from '@brine/schedule';
import { EXIT } from '../command';
import { assertUserExists } from './user';

/** Removing Salt may delete these folders, and its daemons hold these ports. */
const SALTS_OWN = /^(\/(etc|var\/(cache|log|run)|run)\/salt\b|450[56]$)/;
const PLACE_SETTINGS = [
  'pki_dir',
  'cachedir',
  'sock_dir',
  'pidfile',
  'log_file',
  'publish_port',
  'ret_port',
  'master_port',
];

export interface Checks<Settings> {
  /** Faults in settings whose entries the daemon judges one by one, as it loads them. */
  readonly entryFaults?: (settings: Settings) => string[];
  /** What is no fault, but may not be what Salt would do. */
  readonly notes?: (settings: Settings) => string[];
  /** Throws for a scheduled function that will never be there. */
  readonly checkFunction?: (fun: string) => void;
}

/** `--check-config`. Gives the exit code. */
export function checkConfig<Settings extends DaemonSettings>(
  files: Omit<Inspection<Settings>, 'faultsIn'>,
  { entryFaults, notes, checkFunction = () => undefined }: Checks<Settings>,
): number {
  const { settings, report } = inspectConfig({ ...files, faultsIn });
  const warnings = [
    ...loadSchedule(settings.schedule, { checkFunction }).faults,
    ...(entryFaults?.(settings) ?? []),
    ...report.warnings,
  ];
  const lines = [
    ...report.fatal.map((each) => `fatal: ${each}`),
    ...warnings.map((each) => `warning: ${each}`),
    ...(notes?.(settings) ?? []).map((each) => `note: ${each}`),
  ];
  const verdict = report.fatal.length > 0 ? 'The daemon would not start.' : 'The daemon can start with this config.';
  process.stdout.write(`${printable([...lines, verdict].join('\n'))}\n`);
  return report.fatal.length > 0 ? EXIT.failed : EXIT.ok;
}

function faultsIn(settings: DaemonSettings): ValueFault[] {
  const { renderer, output, user } = settings;
  const faults: ValueFault[] = IS_PACKAGED ? clashesWithSalt(settings) : [];
  try {
    pipelineOf({ text: '', path: '', saltenv: 'base' }, renderer);
  } catch (error) {
    faults.push({ path: ['renderer'], reason: `fails every file that names no other: ${describeError(error)}` });
  }
  try {
    if (user !== undefined) assertUserExists(user);
  } catch {
    faults.push({ path: ['user'], reason: `names ${user ?? ''}, and this host has no such user`, isFatal: true });
  }
  if (output !== undefined && ![...OUTPUTTERS, 'fleet'].includes(output)) {
    faults.push({ path: ['output'], reason: 'names an outputter that Brine lacks, so the output is nested' });
  }
  return faults;
}

function clashesWithSalt(settings: DaemonSettings): ValueFault[] {
  return Object.entries(settings)
    .filter(([name, value]: [string, unknown]) => PLACE_SETTINGS.includes(name) && SALTS_OWN.test(String(value)))
    .map(([name]) => ({
      path: [name],
      reason: "is Salt's own: remove it, and Brine uses one that clashes with nothing",
    }));
}
