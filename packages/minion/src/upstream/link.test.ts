import { setTimeout as sleep } from 'node:timers/promises';
import { loadMinionConfig } from '@brine/config';
import { silentLogger } from '@brine/core';
import { removeFolder, scratchFolder, writeFiles } from '../../../../test/support/scratch';
import { linkToMaster } from './link';

jest.mock('node:timers/promises', () => ({ setTimeout: jest.fn() }));

let folder;
beforeEach(() => (folder = scratchFolder()));
afterEach(() => {
  jest.restoreAllMocks();
  removeFolder(folder);
});

test.each([
  [0, 2500],
  [1, 7500],
])('however long the master is away, by default a throw of %d waits at most %d ms', async (thrown, longest) => {
  writeFiles(folder, { minion: `{id: web1, master: 127.0.0.1, root_dir: ${folder}}` });
  const link = linkToMaster(loadMinionConfig(folder).settings, 'daemon', silentLogger);
  jest.spyOn(link, 'connect').mockRejectedValue(new Error('the connection was refused'));
  jest.spyOn(Math, 'random').mockReturnValue(thrown);
  const waits = [];
  sleep.mockImplementation(async (milliseconds) => waits.push(milliseconds) === 100 && link.close());
  await link.keepConnected();
  expect([waits[0] < 200, Math.max(...waits), waits.at(-1)]).toEqual([true, longest, longest]);
});
