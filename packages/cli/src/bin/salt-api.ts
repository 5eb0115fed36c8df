import path from 'node:path';
import { startApi } from '@brine/api';
import { loadApiConfig } from '@brine/config';
import { runCommand } from '../command';
import { runDaemon } from '../daemon/run-daemon';

runCommand(() =>
  runDaemon({
    role: 'master',
    command: 'salt-api',
    description: "Serves the master's functions over HTTP, and the web console.",
    loadConfig: loadApiConfig,
    start: ({ config, log }) =>
      startApi({ settings: config.settings, consoleFolder: path.join(__dirname, 'console'), log }),
  }),
);
