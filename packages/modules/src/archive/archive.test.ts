import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { pack } from 'tar-stream';
import { ScratchHost } from '../host.fixture';
import { hashOf } from '../host/hash';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({ 'build/app/bin/run': 'run', 'build/app/doc/README': 'read', 'etc/precious': 'mine' });
});
afterEach(() => host.remove());

const sh = (command) => execSync(command, { cwd: `${host.root}/build`, stdio: 'pipe' });
const extract = async (args = '') =>
  (await host.apply(`archive.extracted {name: @OUT@, source: salt://a, ${args}}`))[0];
const tree = () => fs.readdirSync(host.out, { recursive: true }).sort();
const stat = (name) => fs.lstatSync(`${host.out}/${name}`);
const failure = (text) => ({ result: false, changes: {}, comment: expect.stringContaining(text) });
const asRoot = process.getuid() === 0 ? test : test.skip;

/** Serves a tar of headers as no ordinary program would write them. */
async function serveTar(...headers) {
  const archive = pack();
  for (const { text = '', ...header } of headers) archive.entry(header, text);
  archive.finalize();
  const chunks = [];
  for await (const chunk of archive) chunks.push(chunk);
  host.write({ 'salt/a': Buffer.concat(chunks) });
}

const PACKERS = ['tar cf', 'tar --format=pax -czf', 'tar cjf', 'tar cJf', 'tar --zstd -cf', 'zip -qry'];
const packWith = (packer) => sh(`${packer} a.zip app && mv a.zip ../salt/a`);

test.each(PACKERS)('what %s packs comes back with its names, modes, links and times', async (packer) => {
  const name = `app/${'größe '.repeat(20)}x`;
  host.write({ [`build/${name}`]: 'x'.repeat(700_000) });
  sh(
    'chmod 750 app/bin/run app/doc && ln -s bin/run app/go && ln app/bin/run app/twin && touch -d @1600000000 app/bin/run',
  );
  packWith(packer);
  expect(await extract()).toMatchObject({ result: true });
  sh(`diff -r --no-dereference app ${host.out}/app`);
  expect([stat('app/bin/run').mode & 0o777, stat('app/doc').mode & 0o777, stat('app/bin/run').mtimeMs]).toEqual([
    0o750, 0o750, 16e11,
  ]);
  expect(stat('app/twin').nlink).toBe(packer.startsWith('zip') ? 1 : 2);
  expect(fs.readdirSync(host.out)).toEqual(['app']);
});

test.each(PACKERS)('what %s packs, cut short, changes nothing', async (packer) => {
  sh('head -c 300000 /dev/urandom > app/noise');
  packWith(packer);
  fs.truncateSync(`${host.root}/salt/a`, 200_000);
  host.write({ 'out/app/old': '' });
  expect(await extract('clean: True')).toMatchObject(failure('cannot be extracted'));
  expect(tree()).toEqual(['app', 'app/old']);
});

test('the oldest format is read too', async () => {
  packWith('tar --format=v7 -cf');
  await extract();
  expect(host.read('out/app/bin/run')).toBe('run');
});

test('a zip whose bytes were damaged changes nothing', async () => {
  sh('zip -qr0 a.zip app && LC_ALL=C sed s/read/dear/ a.zip > ../salt/a');
  host.write({ 'out/app/old': '' });
  expect(await extract('clean: True')).toMatchObject(failure('README is damaged'));
  expect(tree()).toEqual(['app', 'app/old']);
});

describe('nothing is written outside the target', () => {
  const link = (name, linkname, type = 'symlink') => ({ name, linkname, type });
  afterEach(() =>
    expect([fs.readdirSync(`${host.root}/etc`), host.read('etc/precious')]).toEqual([['precious'], 'mine']),
  );

  test.each([
    ['leads outside', () => [{ name: 'app/../../etc/precious' }]],
    ['leads outside', () => [{ name: `${host.root}/etc/precious` }]],
    ['clashes with the symlink', () => [link('app/door', '../../etc'), { name: 'app/door/precious' }]],
    ['clashes with the directory', () => [{ name: 'app/door/precious' }, link('app/door', '../../etc')]],
    ['leads outside', () => [link('app/twin', '../etc/precious', 'link')]],
    ['not among the extracted', () => [link('app/door', '../../etc'), link('app/twin', 'app/door/precious', 'link')]],
    ['is a device', () => [{ name: 'app/pipe', type: 'fifo' }]],
  ])('by an archive that %s (%#)', async (reason, headers) => {
    await serveTar(...headers());
    expect(await extract()).toMatchObject(failure(reason));
    expect(tree()).toEqual([]);
  });

  test('by a file that follows a link of the same name', async () => {
    await serveTar(link('app/f', '../../etc/precious'), { name: 'app/f', text: 'theirs' });
    await extract();
    expect(host.read('out/app/f')).toBe('theirs');
  });

  test('through links that are already there, unless they stay inside', async () => {
    await serveTar(
      ...['door/precious', 'soft', 'hard', 'lib/new'].map((name) => ({ name: `app/${name}`, text: 'theirs' })),
    );
    sh(
      'mkdir -p ../out/app/lib64 && cd ../out/app && ln -s ../../etc door && ln -s door/precious soft && ln ../../etc/precious hard && ln -s lib64 lib',
    );
    expect(await extract()).toMatchObject(failure('\n- app/door\n- app/soft'));
    expect(await extract('force: True')).toMatchObject({ result: true });
    expect(['door/precious', 'soft', 'hard', 'lib64/new'].map((name) => host.read(`out/app/${name}`))).toEqual(
      Array(4).fill('theirs'),
    );
  });
});

test.each([
  'z --strip-components=1',
  'xzvf --strip 2',
  '--exclude=doc --no-same-owner',
  "--exclude '*.txt' --exclude app/bin/",
  '--strip-components 1 --wildcards app/b*',
])('the options %s do what they do for tar', async (options) => {
  sh('touch app/doc/a.txt && tar czf ../salt/a app && mkdir ../expected');
  sh(`set -f; tar -xf ../salt/a -C ../expected ${options.replace(/^\w+ /, '')}`);
  expect(await extract(`enforce_toplevel: False, options: "${options}"`)).toMatchObject({ result: true });
  expect(tree()).toEqual(fs.readdirSync(`${host.root}/expected`, { recursive: true }).sort());
});

test.each(['-C /', 'P', '--to-command=sh', '--transform=s/a/b/'])('the option %s is refused', async (options) => {
  packWith('tar cf');
  expect(await extract(`options: '${options}'`)).toMatchObject(failure('Brine does not support'));
});

test('a changed archive is extracted again only with source_hash_update, and fetched only when it is needed', async () => {
  let requests = 0;
  const url = await host.serve((_, response) => response.end((requests++, fs.readFileSync(`${host.root}/salt/a`))));
  const apply = async (more) => {
    const hash = hashOf(fs.readFileSync(`${host.root}/salt/a`), 'sha1');
    return (
      await host.apply(`archive.extracted {name: @OUT@, source: '${url}', source_hash: sha1=${hash}, ${more}}`)
    )[0];
  };
  await serveTar({ name: 'app/version', text: '1' });
  await apply('source_hash_update: True, keep_source: False');
  expect([(await apply('source_hash_update: True')).changes, requests]).toEqual([{}, 1]);
  expect(fs.readdirSync(`${host.root}/cache/brine-downloads`)).toEqual([]);
  await serveTar({ name: 'app/version', text: '2' });
  expect((await apply('')).changes).toEqual({});
  expect((await apply('source_hash_update: True')).changes).toEqual({ extracted_files: ['app', 'app/version'] });
  expect(host.read('out/app/version')).toBe('2');
});

test('overwrite extracts every time, and clean_parent empties the folder first', async () => {
  packWith('tar cf');
  await extract();
  host.write({ 'out/app/bin/run': 'edited', 'out/beside': '' });
  expect((await extract('clean_parent: True')).changes).toEqual({});
  await extract('overwrite: True, clean_parent: True');
  expect([fs.readdirSync(host.out), host.read('out/app/bin/run')]).toEqual([['app'], 'run']);
});

asRoot('root restores owners, and a program that changes hands loses its set-id bits', async () => {
  await serveTar({ name: 'app/run', uid: 4321, gid: 4321, mode: 0o4755 });
  await extract();
  expect([stat('app/run').uid, stat('app/run').mode & 0o7777]).toEqual([4321, 0o4755]);
  await extract('overwrite: True, user: root');
  expect([stat('app/run').uid, stat('app/run').mode & 0o7777]).toEqual([0, 0o755]);
});

test('the functions pack, list and unpack', async () => {
  const value = async (...words) => (await host.call(...words)).value;
  const cwd = `cwd=${host.root}/build`;
  expect(await value('archive.tar', 'cvf', '@OUT@/a.tar', 'app/b*', cwd)).toEqual(['app/bin/', 'app/bin/run']);
  await value('archive.gzip', '@OUT@/a.tar');
  expect(await value('archive.list', '@OUT@/a.tar.gz', 'strip_components=1')).toEqual(['bin/', 'bin/run']);
  await value('archive.zip', '@OUT@/a.zip', 'app', cwd);
  expect(await value('archive.unzip', '@OUT@/a.zip', '@OUT@/new', 'excludes=bin', 'options=-j')).toEqual(['README']);
  expect(host.read('out/new/README')).toBe('read');
});
