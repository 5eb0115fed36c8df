import { cacheMinionId, loadMinionConfig } from '@brine/config';
import { describeError } from '@brine/core';
import { MinionDaemon } from '@brine/minion';
import { runCommand } from '../command';
import { runDaemon } from '../daemon/run-daemon';
import { TRANSFORM_PROGRAM } from '../helper-programs';

runCommand(() =>
  runDaemon({
    role: 'minion',
    description: "Runs its master's jobs on this host.",
    runsSiteCode: true,
    loadConfig: loadMinionConfig,
    start(setup) {
      try {
        cacheMinionId(setup.config.settings);
      } catch (error) {
        setup.log.warn(describeError(error));
      }
      return MinionDaemon.start({ ...setup, transformProgram: TRANSFORM_PROGRAM });
    },
  }),
);
