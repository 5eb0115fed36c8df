import net from 'node:net';
import { masterAsMinion } from '@brine/config';
import { serveOrchestration } from '@brine/master';
import { callLocally } from '@brine/minion';
import { TRANSFORM_PROGRAM } from '../helper-programs';

const PIPE_TO_MASTER = 3;

void serveOrchestration(new net.Socket({ fd: PIPE_TO_MASTER }), async ({ masterOpts, call, snapshot, log, ...job }) => {
  const [config, onMaster] = [masterAsMinion(masterOpts), { ...job.onMaster, snapshot }];
  const setup = { config, reloadConfig: () => config, log, onMaster, transformProgram: TRANSFORM_PROGRAM };
  return (await callLocally(setup, { ...job, calls: [call] })).result;
}).then(() => process.exit());
