// Usage: node deploy/build/run.mjs test/formats/write.ts FOLDER. Writes one of each stored file, in today's formats.
// A released format's folder is never written again: it stands for what users have on their disks.
import fs from 'node:fs';
import path from 'node:path';
import { describeError, dict, silentLogger, WholeFloat, type Ending, type Value } from '@brine/core';
import { answer, fromMaster, fromMinion, hear, KeyFiles, routes, type Channel } from '@brine/transport';
import { DatabaseSync } from '@photostructure/sqlite';
import { Journal } from '../../packages/minion/src/daemon/journal';
import { Outtray } from '../../packages/minion/src/outtray';
import { Fleet } from '../support/fleet';
import { callOf, Operator } from '../support/operator';
import { announce, PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import { PLACES } from './places';

const A_CENTURY_IN_SECONDS = 100 * 365 * 86_400;
const MINION_CACHE = 'web1/var/cache/salt/minion';

const returned = (value: Value): Ending => ({ outcome: 'returned', result: { value, retcode: 0 } });

/** Starts a job under the user `user`, which the minion takes and does not end. Gives its jid. */
async function takeJob(fleet: Fleet, channel: Channel, user: string): Promise<string> {
  const taken = new Promise<string>((resolve) => {
    const take = hear(fromMaster.job, async ({ jid }) => {
      await channel.request(fromMinion.take, { jid, pid: 1 });
      resolve(jid);
    });
    channel.serve(routes(take), null);
  });
  const operator = await Operator.connect(fleet);
  operator.publish({ target: 'web1', call: callOf('test.arg', [1], { b: 'é' }), user }).catch(() => undefined);
  return taken.finally(() => operator.close());
}

/** The minion is played, so that nothing of the machine that writes the files gets into them. */
async function makeHistory(fleet: Fleet, played: PlayedMinions): Promise<void> {
  const keyFiles = new KeyFiles(fleet.path('web1/etc/salt/pki/minion'));
  keyFiles.pinMaster(new KeyFiles(fleet.path('master/etc/salt/pki/master')).own('master').publicKey);
  const { channel } = await played.dial('web1', keyFiles.own('minion'));
  for (const id of ['web1', 'new1', 'old1']) await played.dial(id);
  await fleet.run('salt-key', '-y', '-r', 'old1');
  const accepting = fleet.run('salt-key', '-y', '-a', 'web1');
  await fleet.waitForLog('master', 'the key of web1 was accepted');
  channel.serve(routes(answer(fromMaster.secrets, () => null)), null);
  await announce(channel, { os: 'Debian' });
  await channel.request(fromMinion.report, { jids: [] });
  await accepting;

  const journal = new Journal(fleet.path(MINION_CACHE), silentLogger);
  const begin = async (user: string): Promise<string> => {
    const jid = await takeJob(fleet, channel, user);
    return journal.start(jid).then(() => jid);
  };
  const [stored, journalled, cut] = [await begin('stored'), await begin('journalled'), await begin('cut')];
  await channel.request(fromMinion.end, { jid: stored, ending: returned([new WholeFloat(1), 2n ** 70n, null]) });
  journal.confirm(stored);
  await journal.end(journalled, returned('from the journal'));
  journal.addStates(cut, [{ key: 'test_|-a_|-a_|-nop', fields: dict({ result: true }) }]);
  journal.close();
  const called = await channel.request(fromMinion.register, { calls: [callOf('test.ping')], user: 'called' });
  new Outtray(fleet.path(MINION_CACHE), silentLogger).keep(called, returned('from the outtray'));

  played.hangUp();
  await waitFor('the minion to have gone', () => fleet.daemon('master').stderr.includes('web1 has disconnected'));
  const operator = await Operator.connect(fleet);
  const call = callOf('test.echo', ['at last']);
  await operator.publish({ target: 'web1', call, user: 'waiting', whenOnlineSeconds: A_CENTURY_IN_SECONDS });
}

async function main(folder = ''): Promise<void> {
  fs.mkdirSync(folder);
  const files = { 'pillar/top.sls': 'base: {web1: [web]}', 'pillar/web.sls': '{tier: front, password: hunter22}' };
  const fleet = await Fleet.create({ files, master: { auto_accept: false, secret_pillar: ['password'] } });
  try {
    await fleet.startMaster();
    await makeHistory(fleet, new PlayedMinions(fleet));
    await fleet.daemon('master').stop();
    const store = new DatabaseSync(fleet.path(PLACES['store.sqlite']));
    store.exec('PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM');
    store.close();
    for (const [name, place] of Object.entries(PLACES)) {
      fs.cpSync(fleet.path(place), path.join(folder, name), { recursive: true });
    }
  } finally {
    await fleet.remove();
  }
}

main(process.argv[2]).catch((error: unknown) => {
  console.error(describeError(error));
  process.exitCode = 1;
});
