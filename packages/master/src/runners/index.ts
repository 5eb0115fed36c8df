import { jobRunners } from './jobs';
import { manageRunners } from './manage';

/** The functions of `salt-run`. */
export const runnerFunctions = [...jobRunners, ...manageRunners];
