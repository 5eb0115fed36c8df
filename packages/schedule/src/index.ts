export { decodeDiary, Diary, encodeDiary, type JobRecord } from './diary';
export { nextRun } from './next-run';
export { entriesOf, inForce, isJobName, isSwitch, loadSchedule, whensOf } from './schedule';
export { jobParameters, parseJob, REFUSED_KEYS, RETURNER_KEYS, type ScheduledJob } from './scheduled-job';
export { Scheduler } from './scheduler';
