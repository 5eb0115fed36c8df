import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { FileCache } from './file-cache';
import { MasterFiles } from './master-files';

const CHUNK_BYTES = 4;
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

let folder, tree, sent, known;
beforeEach(() => {
  folder = scratchFolder();
  tree = { 'app/conf': 'port = 80', empty: '' };
  sent = [];
  known = new Map();
});
afterEach(() => removeFolder(folder));

/** A master that serves `tree`, and notes in `sent` each manifest and file that it sends. */
async function ask({ name }, { knownDigest, path, offset }) {
  if (name === 'file-chunk') {
    if (offset === 0) sent.push(path);
    return Buffer.from(tree[path]).subarray(offset, offset + CHUNK_BYTES);
  }
  const digest = sha256(JSON.stringify(tree));
  if (digest === knownDigest) return { digest };
  sent.push('manifest');
  const entries = Object.entries(tree).map(([file, text]) => [file, { hash: sha256(text), size: text.length }]);
  return { digest, manifest: { files: new Map(entries), directories: [], symlinks: new Map() } };
}

const newJob = () => new MasterFiles(ask, known, new FileCache(folder));
const read = async (job, file) => (await job.read('base', file))?.toString();
const cacheFolder = () => path.join(folder, 'brine/files');

test('a manifest and a file are sent once, until they change', async () => {
  expect([await read(newJob(), 'app/conf'), await read(newJob(), 'app//./conf')]).toEqual(['port = 80', 'port = 80']);
  expect(sent).toEqual(['manifest', 'app/conf']);
  tree['app/conf'] = 'port = 81';
  expect(await read(newJob(), 'app/conf')).toBe('port = 81');
});

test('what the manifest does not list is never asked for', async () => {
  const job = newJob();
  const found = await Promise.all(['missing', '../app/conf', '/app/conf', 'empty'].map((file) => read(job, file)));
  expect(found).toEqual([undefined, undefined, undefined, '']);
  expect(sent).toEqual(['manifest']);
});

test.each(['port = 81', 'port', 'port = 8080'])(
  'a file that becomes %j after the manifest fails that job, leaves nothing, and serves the next',
  async (text) => {
    const job = newJob();
    await job.list('base');
    tree['app/conf'] = text;
    await expect(read(job, 'app/conf')).rejects.toThrow('salt://app/conf changed on the master after this run began');
    expect(fs.readdirSync(cacheFolder())).toEqual([]);
    expect(await read(newJob(), 'app/conf')).toBe(text);
  },
);

test('a cached file is private, and is fetched again if it was cut short', async () => {
  const cached = await newJob().localPath('base', 'app/conf');
  expect(fs.statSync(cached).mode & 0o777).toBe(0o600);
  fs.truncateSync(cached, 2);
  expect(await read(newJob(), 'app/conf')).toBe('port = 80');
});

test('only files that are both old and no longer listed are pruned', async () => {
  tree = { listed: 'a', old: 'b', recent: 'c' };
  const job = newJob();
  for (const file of ['listed', 'old']) fs.utimesSync(await job.localPath('base', file), 0, 0);
  await job.localPath('base', 'recent');
  tree = { listed: 'a' };
  await newJob().list('base');
  expect(fs.readdirSync(cacheFolder()).sort()).toEqual([sha256('a'), sha256('c')].sort());
});

test('a missing file brings the small ones that the job expects after it, once each, and no others', async () => {
  tree = { before: '0', wanted: '1', next: '2', large: 'x'.repeat(100_000), edited: '3', neighbour: '4' };
  const job = newJob();
  const expected = ['before', 'wanted', 'next', 'large', 'missing', 'edited'];
  job.expect(expected.map((file) => ({ address: `salt://${file}`, saltenv: 'base' })));
  await job.list('base');
  tree.edited = '5';
  expect([await read(job, 'wanted'), await read(job, 'next')]).toEqual(['1', '2']);
  await expect(read(job, 'edited')).rejects.toThrow('salt://edited changed on the master after this run began');
  expect(sent.filter((file) => file !== 'edited').sort()).toEqual(['manifest', 'next', 'wanted']);
});
