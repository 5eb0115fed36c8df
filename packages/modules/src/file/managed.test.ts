import fs from 'node:fs';
import { ScratchHost } from '../host.fixture';
import { hashOf, SMALL_FILE } from '../host/hash';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const manage = async (args) => (await host.apply(`file.managed {name: @OUT@/f, ${args}}`))[0];
const modeOf = (name) => fs.statSync(`${host.out}/${name}`).mode & 0o7777;
const SUM = hashOf('payload', 'sha256');

describe('diffs', () => {
  test.each([
    ['a\nb\n', 'a\nc\n', '--- \n+++ \n@@ -1,2 +1,2 @@\n a\n-b\n+c\n'],
    ['', 'a\n', '--- \n+++ \n@@ -0,0 +1 @@\n+a\n'],
    ['a', 'a\n', '--- \n+++ \n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n'],
    ['a\n', '\0', 'Replace binary file'],
  ])('from %j to %j', async (before, after, diff) => {
    host.write({ 'out/f': before, 'salt/f': after });
    expect((await manage('source: salt://f')).changes).toEqual({ diff });
  });

  test('a large file is copied and compared, and not shown', async () => {
    const large = 'x'.repeat(2 * SMALL_FILE);
    host.write({ 'out/f': `${large}a`, 'salt/f': `${large}b` });
    expect((await manage('source: salt://f')).changes).toEqual({ diff: 'Replace large file' });
    expect((await manage('source: salt://f')).changes).toEqual({});
  });

  test('show_changes: False keeps both texts out of both runs', async () => {
    host.write({ 'out/f': 'hunter1' });
    const state = 'file.managed {name: @OUT@/f, contents: hunter2, show_changes: false}';
    expect(JSON.stringify([await host.predict(state), await host.apply(state)])).not.toContain('hunter');
    expect(host.read('out/f')).toBe('hunter2\n');
  });
});

describe('safety', () => {
  test('the file is replaced in one step: a reader of the old one sees all of it', async () => {
    host.write({ 'out/f': 'old\n' });
    fs.chmodSync(`${host.out}/f`, 0o640);
    const reader = fs.openSync(`${host.out}/f`, 'r');
    await manage('contents: new');
    expect([fs.readFileSync(reader, 'utf8'), host.read('out/f'), modeOf('f')]).toEqual(['old\n', 'new\n', 0o640]);
    fs.closeSync(reader);
  });

  test('no draft is ever looser than the mode asked for', async () => {
    host.write({ 'salt/f': 'x'.repeat(4 * SMALL_FILE) });
    const seen = new Set();
    let isDone = false;
    const done = manage('source: salt://f, mode: 600').then(() => (isDone = true));
    while (!isDone) {
      for (const name of fs.readdirSync(host.out).filter((each) => each !== 'f')) {
        const stats = fs.statSync(`${host.out}/${name}`, { throwIfNoEntry: false });
        if (stats) seen.add(stats.mode & 0o777);
      }
      await new Promise(setImmediate);
    }
    await done;
    expect([...seen]).toEqual([0o600]);
  });

  test('a refusal by check_cmd leaves no file, folder or copy', async () => {
    const args = 'contents: x, makedirs: true, tmp_dir: @OUT@, tmp_ext: .conf, check_cmd: "false || ! ls"';
    const [result] = await host.apply(`file.managed {name: @OUT@/a/f, ${args}}`);
    expect(result).toMatchObject({ result: false, comment: expect.stringMatching(/\.conf$/) });
    expect(fs.readdirSync(host.out)).toEqual([]);
  });

  test('backup keeps the old contents, privately', async () => {
    host.write({ 'out/f': 'old\n' });
    await manage('contents: new, backup: minion');
    const folder = `cache/brine-file-backup${host.out}`;
    const [copy] = fs.readdirSync(`${host.root}/${folder}`);
    expect([host.read(`${folder}/${copy}`), modeOf(`../${folder}/${copy}`)]).toEqual(['old\n', 0o600]);
  });

  test('a file that replaces a link to a device does not take after the device', async () => {
    fs.symlinkSync('/dev/null', `${host.out}/f`);
    host.write({ 'out/usual': '' });
    await manage('contents: x, follow_symlinks: false');
    expect(modeOf('f')).toBe(modeOf('usual'));
  });

  (process.getuid() === 0 ? test.skip : test)('a dry run foresees a denial (needs an ordinary user)', async () => {
    fs.mkdirSync(`${host.out}/closed`, 0o500);
    const states = ['file.managed {name: @OUT@/closed/f}', 'file.managed {name: @OUT@/f, user: root}'];
    expect(await host.predict(...states)).toMatchObject([{ presult: false }, { presult: false }]);
    expect(await host.apply(...states)).toMatchObject([{ result: false }, { result: false }]);
    expect(fs.readdirSync(host.out, { recursive: true })).toEqual(['closed']);
  });

  test.each([
    ['contents: é, encoding: ascii', 'has no character'],
    ['mode: 888', 'octal mode'],
    ['selinux: {setype: etc_t}', "does not support Salt's argument 'selinux'"],
    ['contents: "", allow_empty: false', 'empty'],
    ['contents: x, mode: keep', 'needs a source'],
    ['source: relative/path', 'absolute path'],
    ['source: @OUT@', 'not a regular file'],
    ['source: salt://../out/secret', 'not found'],
  ])('%s fails', async (args, message) => {
    host.write({ 'out/secret': '' });
    expect(await manage(args)).toMatchObject({ result: false, comment: expect.stringContaining(message) });
    expect(fs.readdirSync(host.out)).toEqual(['secret']);
  });
});

test('a template sees its state, and context merged over defaults', async () => {
  host.write({ 'salt/f': '{{ source }} {{ mode }} {{ a.x }}{{ a.y }}\n' });
  await manage('source: salt://f, template: jinja, mode: 600, defaults: {a: {x: 1, y: 1}}, context: {a: {y: 2}}');
  expect(host.read('out/f')).toBe('salt://f 0600 12\n');
});

test.each([
  ['encoding: latin-1', 'e90a'],
  ['encoding: UTF-16', 'fffee9000a00'],
  ['encoding: ascii, encoding_errors: replace', '3f0a'],
])('with %s, é is %s', async (args, hex) => {
  await manage(`contents: é, ${args}`);
  expect(fs.readFileSync(`${host.out}/f`, 'hex')).toBe(hex);
});

describe('web sources', () => {
  let url, requests;
  beforeEach(async () => {
    requests = [];
    const pages = { '/app.tgz': 'payload', '/SUMS': `${'0'.repeat(64)}  other.tgz\r\n${SUM} *dist/app.tgz\r\n` };
    url = await host.serve((request, response) => {
      requests.push(request.url);
      if (request.url === '/moved') response.writeHead(302, { location: '/app.tgz' }).end();
      else if (request.url === '/cut')
        response.writeHead(200, { 'content-length': 99 }).write('pay', () => response.destroy());
      else response.writeHead(request.url in pages ? 200 : 404).end(pages[request.url]);
    });
    host.write({ 'out/f': 'old' });
  });

  test.each([
    `source: URL/app.tgz, source_hash: sha256=${SUM}`,
    `source: URL/app.tgz, source_hash: ${hashOf('payload', 'md5').toUpperCase()}`,
    'source: URL/app.tgz, source_hash: URL/SUMS',
    'source: URL/moved, source_hash: URL/SUMS, source_hash_name: app.tgz',
    `source: [{URL/nothing: ${SUM}}, salt://nothing, {URL/app.tgz: ${SUM}}]`,
    'source: URL/app.tgz, skip_verify: true',
  ])('%s', async (args) => {
    expect(await manage(args.replaceAll('URL', url))).toMatchObject({ result: true });
    expect(host.read('out/f')).toBe('payload');
  });

  test('a dry run, a real run and a second run fetch once between them', async () => {
    const state = `file.managed {name: @OUT@/f, source: ${url}/app.tgz, source_hash: ${SUM}, keep_source: false}`;
    await host.predict(state);
    await host.apply(state);
    await host.apply(state);
    expect(requests).toEqual(['/app.tgz']);
    expect(fs.readdirSync(`${host.root}/cache/brine-downloads`)).toEqual([]);
  });

  test.each([
    ['source: URL/app.tgz', 'needs a source_hash'],
    [`source: URL/app.tgz, source_hash: md5=${'a'.repeat(32)}`, `not ${'a'.repeat(32)}`],
    ['source: URL/app.tgz, source_hash: sha256=abc', 'neither a digest'],
    ['source: URL/moved, source_hash: URL/SUMS', 'lists no digest'],
    ['source: URL/nothing, skip_verify: true', 'not found'],
    ['source: URL/cut, skip_verify: true', 'broke off'],
  ])('%s fails, keeps the old file and shows no password', async (args, message) => {
    const { result, comment } = await manage(args.replaceAll('URL', url.replace('//', '//me:hunter2@')));
    expect([result, comment, host.read('out/f')]).toEqual([false, expect.stringContaining(message), 'old']);
    expect(comment).not.toContain('hunter2');
  });
});
