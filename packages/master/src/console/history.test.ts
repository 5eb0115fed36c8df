import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { SqliteStore } from '@brine/store';
import { Digests } from './digests';
import { history } from './history';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-history-'));
const store = new SqliteStore(folder);
afterAll(() => store.close().then(() => fs.rmSync(folder, { recursive: true })));

/** Only its last minion fails. */
function addJob(jid, size) {
  const parts = Array.from({ length: size }, (_, index) => ({
    minion: `web${1000 + index}`,
    ending: { outcome: 'returned', result: { value: '', retcode: Number(index === size - 1) } },
  }));
  const calls = [{ fun: 'cmd.run', args: [], kwargs: new Map() }];
  return store.addJob({ jid, calls, target: '*', targetType: 'glob', user: 'ada', origin: 'master' }, parts);
}

test('a return that has not been read is not counted as a success, and each answer reads more', async () => {
  await Promise.all([addJob('20261229000000000001', 2), addJob('20261229000000000002', 5200)]);
  const context = { store, digests: new Digests() };
  const counts = async () =>
    (await history({ search: '' }, context)).jobs.map(({ tally, unread }) => ({
      ...Object.fromEntries(tally.map(({ outcome, count }) => [outcome, count])),
      unread,
    }));
  expect(await counts()).toEqual([{ returned: 5000, unread: 200 }, { unread: 2 }]);
  expect(await counts()).toEqual([
    { returned: 5199, failed: 1, unread: 0 },
    { returned: 1, failed: 1, unread: 0 },
  ]);
});
