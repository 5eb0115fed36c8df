import { consoleRunners } from './console';
import { driftRunner } from './drift';
import { eventRunners } from './event';
import { explainRunner } from './explain';
import { fileserverRunners } from './fileserver';
import { gitRunners } from './git';
import { jobVerdictRunners } from './job-verdicts';
import { jobRunners } from './jobs';
import { manageRunners } from './manage';
import { mastersRunner } from './masters';
import { mineRunners } from './mine';
import { minionDataRunners } from './minion-data';
import { stateRunners } from './state';
import { transformRunners } from './transforms';

/** The functions of `salt-run`. */
export const runnerFunctions = [
  driftRunner,
  explainRunner,
  mastersRunner,
  ...consoleRunners,
  ...eventRunners,
  ...fileserverRunners,
  ...gitRunners,
  ...jobRunners,
  ...jobVerdictRunners,
  ...manageRunners,
  ...mineRunners,
  ...minionDataRunners,
  ...stateRunners,
  ...transformRunners,
];
