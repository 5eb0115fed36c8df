export { Diary } from './diary';
export { nextRun } from './next-run';
export { entriesOf, inForce, isJobName, isSwitch, loadSchedule, whensOf } from './schedule';
export { jobParameters, parseJob, REFUSED_KEYS, RETURNER_KEYS, type ScheduledJob } from './scheduled-job';
export { Scheduler } from './scheduler';
