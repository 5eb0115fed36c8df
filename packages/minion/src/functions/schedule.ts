import { BrineError } from '@brine/core';
import { flag, optional, required, text } from '@brine/functions';
import { loadScheduledJob } from '@brine/modules';
import { defineMinionFunction } from '../context';

export const runScheduledJob = defineMinionFunction({
  name: 'schedule.run_job',
  summary: "Runs a scheduled job's function now, within this job, and gives what it returns.",
  parameters: {
    name: required(text, "The job's name."),
    force: optional(flag, 'Run it even if it is turned off.', false),
  },
  run({ name, force }, context) {
    const { isEnabled, call } = loadScheduledJob(name, context);
    if (!isEnabled && !force) throw new BrineError(`Job ${name} is disabled`);
    return context.functions.invoke(call);
  },
});
