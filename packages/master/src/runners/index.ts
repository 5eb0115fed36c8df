import { eventRunners } from './event';
import { jobRunners } from './jobs';
import { manageRunners } from './manage';
import { transformRunners } from './transforms';

/** The functions of `salt-run`. */
export const runnerFunctions = [...eventRunners, ...jobRunners, ...manageRunners, ...transformRunners];
