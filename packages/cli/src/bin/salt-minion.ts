import { cacheMinionId, loadMinionConfig, type MinionSettings } from '@brine/config';
import { describeError } from '@brine/core';
import { MinionDaemon } from '@brine/minion';
import { describeAddress } from '@brine/transport';
import { runCommand } from '../command';
import { runDaemon } from '../daemon/run-daemon';
import { TRANSFORM_PROGRAM } from '../helper-programs';

runCommand(() =>
  runDaemon({
    role: 'minion',
    description: "Runs its master's jobs on this host.",
    runsSiteCode: true,
    loadConfig: loadMinionConfig,
    notes: notesOnMasters,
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

function notesOnMasters({ masters, random_master }: MinionSettings): string[] {
  if (masters.length === 1) return [];
  const listed = masters.map((master) => `${describeAddress(master)} (publish_port ${master.keyPort})`).join(', ');
  return [
    `the minion connects to one master at a time, trying ${random_master ? 'at random' : 'in order'}: ${listed}. ` +
      'They must share one store, and hold copies of one pki_dir',
  ];
}
