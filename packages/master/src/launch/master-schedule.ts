import { BrineError, commandName, describeStarter, dict, str } from '@brine/core';
import { Diary, loadSchedule, Scheduler, type ScheduledJob } from '@brine/schedule';
import type { MasterParts } from '../runners/context';

/** Runs the master's own `schedule`, whose functions are runners. */
export function startSchedule({ settings, launcher, log }: MasterParts, user: string): { close(): void } {
  const run = async ({ name: schedule, call, metadata }: ScheduledJob): Promise<void> => {
    const initiator = { user, startedBy: describeStarter({ schedule }), notes: dict({ schedule, metadata }) };
    const { retcode, jid = '', isError, value } = await launcher.runner(call, initiator);
    if (retcode !== 0)
      throw new BrineError(isError ? str(value) : `see ${commandName('salt-run')} jobs.lookup_jid ${jid}`);
  };
  const { jobs, faults } = loadSchedule(settings.schedule, { checkFunction: (fun) => launcher.assertRunner(fun) });
  for (const fault of faults) log.error(fault);
  const scheduler = new Scheduler({ run, diary: new Diary(settings.cachedir), log });
  scheduler.set(jobs);
  return { close: () => scheduler.stop() };
}
