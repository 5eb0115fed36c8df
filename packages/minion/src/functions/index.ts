import { mineFunctions } from '../mine/functions';
import { jobFunctions } from './jobs';
import { keyFunctions } from './key';
import { masterFunctions } from './masters';
import { refreshFunctions } from './refresh';
import { runScheduledJob } from './schedule';
import { siteFunctions } from './site';
import { stateControlFunctions } from './state/control';
import { stateRunFunctions } from './state/entry-points';
import { stateViewFunctions } from './state/views';
import { sysFunctions } from './sys';

/** The functions that need the minion itself, and not only its host. */
export const minionFunctions = [
  ...stateRunFunctions,
  ...stateViewFunctions,
  ...stateControlFunctions,
  ...refreshFunctions,
  ...jobFunctions,
  ...keyFunctions,
  ...masterFunctions,
  ...mineFunctions,
  runScheduledJob,
  ...siteFunctions,
  ...sysFunctions,
];
