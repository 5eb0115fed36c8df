import fs from 'node:fs';
import path from 'node:path';
import { dict, silentLogger } from '@brine/core';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { Journal } from './journal';

const jid = (serial) => String(serial).padStart(20, '0');
const returned = (value) => ({ outcome: 'returned', result: { value, retcode: 0 } });
const fields = dict({ result: true });

let folder, file, journal, errors;
const open = () => new Journal(folder, { ...silentLogger, error: (message) => errors.push(message) });
beforeEach(() => {
  folder = scratchFolder();
  file = path.join(folder, 'brine', 'journal');
  errors = [];
  journal = open();
});
afterEach(() => {
  jest.restoreAllMocks();
  journal.close();
  removeFolder(folder);
});

function restart(meanwhile = () => undefined) {
  journal.close();
  meanwhile();
  journal = open();
}

async function runJob(serial, value) {
  await journal.start(jid(serial));
  await journal.end(jid(serial), returned(value));
}

test('an ending is held across restarts, in a private file, until it is confirmed', async () => {
  await runJob(1, 'one');
  await runJob(2, 'two');
  journal.confirm(jid(1));
  restart();
  expect([journal.jids, journal.endingOf(jid(2))]).toEqual([[jid(2)], returned('two')]);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test('a job that was running is interrupted, with the states that it had finished', async () => {
  await journal.start(jid(1));
  journal.addStates(jid(1), [{ key: 'a', fields }]);
  journal.addStates(jid(1), [{ key: 'b', fields }]);
  expect(journal.endingOf(jid(1))).toBeUndefined();
  restart();
  expect(journal.endingOf(jid(1))).toEqual({
    outcome: 'interrupted',
    reason: 'the minion died in mid-job',
    result: { value: dict({ a: fields, b: fields }), retcode: 1, outputter: 'highstate' },
  });
});

test.each([
  ['cut in its body', (record) => record.subarray(0, -1)],
  ['cut in its length', (record) => record.subarray(0, 3)],
  ['changed', (record) => Buffer.concat([record.subarray(0, -1), Buffer.of(0x55)])],
  ['all zeros', (record) => Buffer.alloc(record.length)],
])('a last record that is %s costs only itself, and later ones are kept', async (_, tear) => {
  await runJob(1, 'one');
  await journal.start(jid(2));
  const sound = fs.readFileSync(file);
  await journal.end(jid(2), returned('two'));
  restart(() => fs.writeFileSync(file, Buffer.concat([sound, tear(fs.readFileSync(file).subarray(sound.length))])));
  await runJob(3, 'three');
  restart();
  const [first, torn, later] = journal.jids.map((each) => journal.endingOf(each));
  expect([first, torn.outcome, later]).toEqual([returned('one'), 'interrupted', returned('three')]);
});

test('compaction drops what is confirmed, and keeps what is held or running', async () => {
  await runJob(1, 'held');
  await journal.start(jid(2));
  journal.addStates(jid(2), [{ key: 'a', fields }]);
  await runJob(3, 'x'.repeat(5 * 2 ** 20));
  journal.confirm(jid(3));
  expect(fs.statSync(file).size).toBeLessThan(1000);
  await runJob(4, 'later');
  restart();
  const values = journal.jids.map((each) => journal.endingOf(each).result.value);
  expect(values).toEqual(['held', dict({ a: fields }), 'later']);
});

test('states that together are too large to send are replaced by a message, so that their job still ends', async () => {
  await journal.start(jid(1));
  const large = dict({ comment: 'x'.repeat(33 * 2 ** 20) });
  for (const key of ['a', 'b']) journal.addStates(jid(1), [{ key, fields: large }]);
  expect(journal.statesOf(jid(1)).value).toMatch(/^ERROR: .* its return cannot be sent/);
});

test('on a full disk it says so, and still holds the ending', async () => {
  jest.spyOn(fs, 'writeSync').mockImplementation(() => {
    throw new Error('no space left on device');
  });
  await runJob(1, 'one');
  expect(journal.endingOf(jid(1))).toEqual(returned('one'));
  expect(errors[0]).toContain('no space left on device');
});

test('a journal of another format is refused and left as it is', () => {
  fs.writeFileSync(file, 'brine journal 2\nrecords');
  expect(open).toThrow(`${file} is not a journal of format 1`);
  expect(fs.readFileSync(file, 'utf8')).toBe('brine journal 2\nrecords');
});
