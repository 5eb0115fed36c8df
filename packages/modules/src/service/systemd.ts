import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { act, describeFailure } from '../host/act';
import { Answers } from '../host/answers';
import { stopsOwnDaemon } from './own-daemon';
import type { Activity, Boot, BootSwitch, Runner } from './service';
import { isSystemdRunning, isWanted, unitNameOf } from './unit-files';

const LISTING = ['--all', '--full', '--plain', '--no-legend', '--no-pager'];

const ACTIVITIES = new Map<string, Activity>([
  ['active', 'running'],
  ['reloading', 'running'],
  ['refreshing', 'running'],
  ['inactive', 'stopped'],
  ['failed', 'stopped'],
]);

/** The columns of `list-units` or `list-unit-files`. */
export async function listing(command: string, answers: Answers): Promise<string[][]> {
  return (await answers.lines('systemctl', command, ...LISTING)).map((line) => line.trim().split(/\s+/));
}

export async function unitProperties(unit: string, ...names: string[]): Promise<Map<string, string>> {
  const lines = await new Answers().lines(
    'systemctl',
    'show',
    ...names.map((name) => `--property=${name}`),
    '--',
    unit,
  );
  return new Map(lines.map((line) => [line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1)]));
}

export async function reloadSystemd(context: HostContext): Promise<void> {
  await act('systemctl', ['daemon-reload'], context);
}

/** Without this, systemd would act on the unit as it was when last read. */
async function reloadIfStale(unit: string, context: HostContext): Promise<void> {
  const properties = await unitProperties(unit, 'LoadState', 'NeedDaemonReload');
  if (properties.get('NeedDaemonReload') === 'yes' || properties.get('LoadState') !== 'loaded')
    await reloadSystemd(context);
}

export function unitRunner(unit: string): Runner {
  return {
    async activity(answers) {
      const [, , state = 'inactive'] = (await listing('list-units', answers)).find(([name]) => name === unit) ?? [];
      return ACTIVITIES.get(state) ?? 'changing';
    },
    async control(verb, asked, context) {
      const noBlock = asked || stopsOwnDaemon(unit, verb, context);
      await reloadIfStale(unit, context);
      await act('systemctl', [verb, ...(noBlock ? ['--no-block'] : []), '--', unit], context);
      return !noBlock;
    },
  };
}

export function unitSwitch(unit: string): BootSwitch {
  return {
    position: async (answers) => (isWanted(unit) ? 'enabled' : askPosition(unit, answers)),
    async set(position, context) {
      await act('systemctl', [position === 'enabled' ? 'enable' : 'disable', '--', unit], context);
    },
  };
}

async function askPosition(unit: string, answers: Answers): Promise<Boot> {
  const answer = await answers.of('systemctl', 'is-enabled', '--', unit);
  const word = answer.stdout.trim();
  if (word === '') throw new BrineError(describeFailure('systemctl', answer));
  if (answer.status !== 0) return 'disabled';
  return word === 'enabled' ? word : 'fixed';
}

export async function setMask(name: string, masked: boolean, runtime: boolean, context: HostContext): Promise<void> {
  if (runtime && !isSystemdRunning()) throw new BrineError('a runtime mask needs systemd to be running');
  const options = runtime ? ['--runtime'] : [];
  await act('systemctl', [masked ? 'mask' : 'unmask', ...options, '--', unitNameOf(name)], context);
}
