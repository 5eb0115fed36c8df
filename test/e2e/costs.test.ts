// What makes Brine fast, guarded by counting. Round trips are counted in distance.test.ts.
import fs from 'node:fs';
import path from 'node:path';
import { SITES_TREE, sitesTree } from '../bench/trees';
import { Fleet } from '../support/fleet';
import { builtCommands } from '../support/programs';

/** Loaded into a process before Brine, it notes each sync, child process, native addon and refused bytecode. */
const WITNESS = `
const fs = require('node:fs');
const note = (what) => fs.appendFileSync(process.env.NOTES, what + '\\n');
const watch = (owner, name, what) => {
  const real = owner[name];
  owner[name] = function (...args) {
    note(what);
    return real.apply(this, args);
  };
};
for (const name of ['fsync', 'fsyncSync', 'fdatasync', 'fdatasyncSync']) watch(fs, name, 'sync');
for (const name of ['spawn', 'spawnSync']) watch(require('node:child_process'), name, 'process');
watch(process, 'dlopen', 'addon');
const vm = require('node:vm');
vm.Script = class extends vm.Script {
  constructor(...args) {
    super(...args);
    if (this.cachedDataRejected === false) note('bytecode');
  }
};
process.on('exit', () => process.moduleLoadList.forEach((name) => note(name)));
`;

let fleet;

const witnessed = () => ({
  env: { NODE_OPTIONS: `--require ${fleet.path('witness.cjs')}`, NOTES: fleet.path('notes') },
});

async function notesDuring(work) {
  fleet.write({ notes: '' });
  const { code, stdout, stderr } = await work();
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const notes = fleet.read('notes').split('\n');
  return { stdout, notes, count: (what) => notes.filter((each) => each === what).length };
}

const apply = (sites) => notesDuring(() => fleet.salt('web1', 'state.apply', 'sites', `pillar={sites: ${sites}}`));

beforeAll(async () => {
  fleet = await Fleet.create({
    master: { log_level_logfile: 'debug' },
    files: { ...sitesTree(1), 'witness.cjs': WITNESS },
  });
  await fleet.startMaster();
  fleet.configureMinion('web1');
  fleet.configureMinion('local', { ...fleet.roots, file_client: 'local' });
  fleet.launch('web1', witnessed());
  await fleet.waitForMinion('web1');
  await apply(2);
});
afterAll(() => fleet?.remove());

test('a minion syncs twice for a job, and twice more for each file that it writes', async () => {
  expect((await notesDuring(() => fleet.salt('web1', 'test.ping'))).count('sync')).toBe(2);
  // Ten more sites, of two files each.
  expect((await apply(12)).count('sync')).toBe(2 + 2 * 20);
  expect((await apply(12)).count('sync')).toBe(2);
});

test('a run that changes nothing starts no process', async () => {
  expect((await apply(15)).count('process')).toBeGreaterThan(0);
  expect((await apply(15)).count('process')).toBe(0);
});

test('a state file is rendered again only when something that it read has changed', async () => {
  const renders = () =>
    fleet.read('master/var/log/salt/master').split('Rendered data from file: sites/init').length - 1;
  await apply(3);
  const before = renders();
  await apply(3);
  await apply(3);
  expect(renders()).toBe(before);
  fleet.write({ 'salt/sites/map.jinja': `${SITES_TREE['salt/sites/map.jinja']}{# edited #}` });
  await apply(3);
  expect(renders()).toBe(before + 1);
});

test.each(['site.conf', 'robots.txt'])('%s is put right after an edit that keeps its size and times', async (name) => {
  await apply(2);
  const file = fleet.path('web1/var/cache/salt/minion/sites/site0', name);
  fs.utimesSync(file, 1e9, 1e9);
  await apply(2);
  const right = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(file, right.toUpperCase());
  fs.utimesSync(file, 1e9, 1e9);
  await apply(2);
  expect(fs.readFileSync(file, 'utf8')).toBe(right);
});

test('salt starts from saved bytecode, and loads no addon, compiler or module that it can do without', async () => {
  const { notes, count } = await notesDuring(
    () => fleet.start('salt', 'master', ['web1', 'test.ping'], witnessed()).finished,
  );
  expect([count('bytecode'), count('addon'), count('NativeModule net')]).toEqual([1, 0, 1]);
  expect(notes.filter((note) => /^NativeModule (crypto|tls|https?|zlib|worker_threads|inspector)$/.test(note))).toEqual(
    [],
  );
  expect(fs.statSync(path.join(builtCommands, '../lib/salt.js')).size).toBeLessThan(450_000);
});

test('a masterless salt-call starts from saved bytecode, and loads no addon', async () => {
  const { count } = await notesDuring(() => fleet.start('salt-call', 'local', ['test.ping'], witnessed()).finished);
  expect([count('bytecode'), count('addon')]).toEqual([1, 0]);
});

test('salt-key loads no driver for PostgreSQL while the store is SQLite', async () => {
  const { count } = await notesDuring(() => fleet.start('salt-key', 'master', ['-L'], witnessed()).finished);
  expect([count('NativeModule net'), count('NativeModule dns')]).toEqual([1, 0]);
});
