import fs from 'node:fs';
import { ScratchFolder, ScratchTree } from '../tree.fixture';
import { Shelf } from './shelf';

let folder, reuses;
beforeEach(() => {
  [folder, reuses] = [new ScratchFolder(), 0];
  folder.write({
    'salt/s.sls': "{% include 'extra' ignore missing %}\n{{ pillar.word }}-{{ grains | length }}: test.nop",
  });
});
afterEach(() => folder.remove());

/** Each compile is by a new compiler, as each `salt-call` is. */
async function lastId({ pillar = 'word: one', build = 'first', config = '' } = {}) {
  const log = { debug: (text) => (reuses += Number(text.includes('is reused'))), isLevelEnabled: () => false };
  const tree = new ScratchTree(folder, config, log, new Shelf(folder.at('shelf'), build));
  return (await tree.catalog('s', { pillar })).states.map(({ id }) => id).join();
}

const shelved = () => fs.readdirSync(folder.at('shelf')).map((name) => folder.at(`shelf/${name}`));

test('a catalog outlives its process, until pillar, a file or the build differs', async () => {
  expect([await lastId(), await lastId(), reuses]).toEqual(['one-1', 'one-1', 1]);
  expect(await lastId({ pillar: 'word: two' })).toBe('two-1');
  folder.write({ 'salt/extra': 'new: test.nop' });
  expect(await lastId({ pillar: 'word: two' })).toBe('new,two-1');
  expect([await lastId({ pillar: 'word: two', build: 'second' }), reuses]).toEqual(['new,two-1', 1]);
});

test('a damaged file costs only a compile', async () => {
  await lastId();
  fs.truncateSync(shelved()[0], 100);
  expect([await lastId(), reuses]).toEqual(['one-1', 0]);
});

test('nothing stays on disk for a host that has a secret', async () => {
  await lastId();
  folder.write({ 'salt/s.sls': 'plain: test.nop' });
  const tree = new ScratchTree(folder, '', undefined, new Shelf(folder.at('shelf'), 'first'));
  const facts = { id: 'web1', grains: new Map(), opts: new Map(), secrets: { known: ['hunter22'], tell() {} } };
  const request = { source: { kind: 'sls', names: ['s'] }, goal: 'catalog', test: false };
  const { kind } = await tree.compiler.compile(facts, request, new Map(), { functions: { names: () => [] } });
  expect([kind, shelved()]).toEqual(['catalog', []]);
});
