import { alreadyRight, defineState, type DeclaredStateFunction } from '@brine/functions';
import { jobDeclaration, jobName, planJob, planRemoval, planSwitch } from './edits';

export const scheduleStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'schedule.present',
    summary: "Keeps a job in the minion's schedule.",
    ...jobDeclaration,
    plan: planJob,
  }),
  defineState({
    name: 'schedule.absent',
    summary: "Keeps a job out of the minion's saved schedule.",
    parameters: jobName,
    plan: ({ name }, context) => planRemoval(name, context),
  }),
  defineState({
    name: 'schedule.enabled',
    summary: 'Keeps a scheduled job turned on.',
    parameters: jobName,
    plan: ({ name }, context) => planSwitch(name, true, context),
  }),
  defineState({
    name: 'schedule.disabled',
    summary: 'Keeps a scheduled job turned off, also one from pillar or the config files.',
    parameters: jobName,
    plan({ name }, context) {
      const plan = planSwitch(name, false, context);
      return plan.kind === 'needs' ? alreadyRight(`Job ${name} not present in schedule`) : plan;
    },
  }),
];
