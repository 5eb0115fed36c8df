import { BrineError, commandName, describeStarter, dict, str } from '@brine/core';
import { Diary, loadSchedule, Scheduler, type ScheduledJob } from '@brine/schedule';
import type { MasterParts } from '../runners/context';

export interface MasterSchedule {
  close(): void;
}

interface Keeping {
  readonly diary: Pick<Diary, 'read' | 'write'>;
  /** Whether the jobs with `run_on_start` are due. */
  readonly isStart: boolean;
  readonly mayRun: () => Promise<boolean>;
}

/** Runs the master's own `schedule`, whose functions are runners. */
export function startSchedule({ settings, opts, launcher, log }: MasterParts, keeping?: Keeping): MasterSchedule {
  const { diary = new Diary(settings.cachedir), isStart = true, mayRun } = keeping ?? {};
  const user = str(opts.get('user') ?? '');
  const run = async ({ name: schedule, call, metadata }: ScheduledJob): Promise<void> => {
    if (mayRun && !(await mayRun()))
      throw new BrineError('the store is away, or another master keeps the schedule now');
    const initiator = { user, startedBy: describeStarter({ schedule }), notes: dict({ schedule, metadata }) };
    const { retcode, jid = '', isError, value } = await launcher.runner(call, initiator);
    if (retcode !== 0)
      throw new BrineError(isError ? str(value) : `see ${commandName('salt-run')} jobs.lookup_jid ${jid}`);
  };
  const { jobs, faults } = loadSchedule(settings.schedule, { checkFunction: (fun) => launcher.assertRunner(fun) });
  for (const fault of faults) log.error(fault);
  const scheduler = new Scheduler({ run, diary, log });
  scheduler.set(jobs.map((job) => ({ ...job, runsOnStart: job.runsOnStart && isStart })));
  return { close: () => scheduler.stop() };
}
