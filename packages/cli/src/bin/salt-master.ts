import path from 'node:path';
import { apiFaults, loadMasterConfig } from '@brine/config';
import { assertRunner, pillarFaults, reactorFaults, startMaster } from '@brine/master';
import { runCommand } from '../command';
import { runDaemon } from '../daemon/run-daemon';

runCommand(() =>
  runDaemon({
    role: 'master',
    description: 'Compiles states, matches targets and keeps the jobs of a fleet.',
    loadConfig: loadMasterConfig,
    entryFaults: (settings) => [
      ...reactorFaults(settings),
      ...pillarFaults(settings),
      ...apiFaults(settings.config_dir),
    ],
    checkFunction: assertRunner,
    start: (setup) =>
      startMaster({
        ...setup,
        renderProgram: path.join(__dirname, 'render-process'),
        orchestrationProgram: path.join(__dirname, 'orchestration-process'),
      }),
  }),
);
