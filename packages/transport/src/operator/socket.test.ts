import path from 'node:path';
import { silentLogger } from '@brine/core';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { answer, routes } from '../channel/message';
import { fromOperator } from './messages';
import { connectToMaster, listenForOperators, MasterDownError } from './socket';

const scratch = scratchFolder();
afterAll(() => removeFolder(scratch));

const noKeys = routes(answer(fromOperator.listKeys, () => []));
const listen = (sockDir) => listenForOperators(sockDir, silentLogger, (channel) => channel.serve(noKeys, null));

async function serveOnce(sockDir) {
  await expect(connectToMaster(sockDir)).rejects.toBeInstanceOf(MasterDownError);
  const server = await listen(sockDir);
  const client = await connectToMaster(sockDir);
  try {
    await expect(listen(sockDir)).rejects.toThrow('another master is already running');
    expect(await client.request(fromOperator.listKeys, null)).toEqual([]);
  } finally {
    server.close();
  }
  return (await client.closed).reason;
}

test('one master serves the socket, and says when it stops', async () => {
  expect(await serveOnce(path.join(scratch, 'run'))).toBe('the master stopped');
});

(process.platform === 'linux' ? test : test.skip)('a path may be longer than the kernel takes', async () => {
  expect(await serveOnce(path.join(scratch, 'long'.repeat(40)))).toBe('the master stopped');
});
