import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:https';
import fc from 'fast-check';
import { ScratchHost } from '../host.fixture';
import { HASH_TYPES, hashOf } from '../host/hash';
import { findDigest, parseDigest } from './checksums';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const [SUM, OTHER] = [hashOf('payload', 'sha256'), hashOf('other', 'sha256')];
const manage = async (args) => (await host.apply(`file.managed {name: @OUT@/f, ${args}}`))[0];

describe('digests', () => {
  test.each(HASH_TYPES)('%s is read bare, named and in capitals', (type) => {
    const hex = hashOf('', type);
    for (const written of [hex, `${type}=${hex}`, `${type} = ${hex.toUpperCase()}\n`])
      expect(parseDigest(written)).toEqual({ type, hex });
  });

  test.each([
    (name, sum) => `${sum}  ${name}`,
    (name, sum) => `${sum} *./dist/${name}\r`,
    (name, sum) => `SHA256 (${name}) = ${sum}`,
    (name, sum) => `SHA2-256(${name})= ${sum}`,
    (name, sum) => ` ${sum} 1234 ${name}`,
    (name, sum) => `sha256=${sum} ${name}`,
  ])('a list in form %# gives the digest of any name', (line) => {
    const names = fc.stringMatching(/^[a-z][a-z0-9 ()_.-]{0,12}[a-z]$/);
    const property = fc.property(names, (name) => {
      const listing = [line(`${name}.asc`, OTHER), line(`old-${name}`, OTHER), line(name, SUM)].join('\n');
      expect(findDigest(listing, [name])?.hex).toBe(SUM);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('a name may come first, and a list that lacks the name gives nothing', () => {
    expect(findDigest(`a.tar: ${OTHER}\nb.tar: ${SUM}\n`, ['b.tar'])?.hex).toBe(SUM);
    expect(findDigest(`a.tar ${OTHER}\nb.tar ${SUM}\n`, ['c.tar'])).toBeUndefined();
  });
});

test('a mirror that is down is passed over, and one with other contents is not', async () => {
  const url = await host.serve(({ url }, response) => {
    if (url === '/sums') return response.end(`\uFEFF${SUM}  my tool\r\n${OTHER}  other\r\n`);
    response.writeHead(url === '/down' ? 503 : 200).end(url === '/forged' ? 'forged' : 'payload');
  });
  expect(await manage(`source: [${url}/forged, ${url}/good], source_hash: ${SUM}`)).toMatchObject({ result: false });
  expect(await manage(`source: [{'${url}/down': ${SUM}}, '${url}/my%20tool'], source_hash: ${url}/sums`)).toMatchObject(
    { result: true },
  );
  expect(host.read('out/f')).toBe('payload');
});

test("https trusts a site's own authority once it is named", async () => {
  const openssl = (args) =>
    execFileSync('openssl', `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${args}`.split(' '), {
      cwd: host.root,
      stdio: 'pipe',
    });
  openssl('-subj /CN=Authority -keyout ca.key -out ca.pem');
  openssl(
    '-subj /CN=Server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1',
  );
  const server = createServer({ key: host.read('key.pem'), cert: host.read('cert.pem') }, (_, response) =>
    response.end('payload'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const url = `https://ann:secret@127.0.0.1:${server.address().port}/f`;
    const refused = await manage(`source: '${url}', source_hash: ${SUM}`);
    expect(refused).toMatchObject({ result: false, comment: expect.stringContaining('certificate') });
    expect(refused.comment).not.toContain('secret');
    expect((await host.call('http.query', url, 'verify_ssl=False')).value).toEqual({ body: 'payload' });
    host.settings.set('ca_bundle', `${host.root}/ca.pem`);
    expect(await manage(`source: '${url}', source_hash: ${SUM}`)).toMatchObject({ result: true });
    expect(host.read('out/f')).toBe('payload');
  } finally {
    server.close();
  }
});

test('the cache keeps files under their own names, until not_cached removes one', async () => {
  host.write({ 'salt/app/a.conf': 'a', 'salt/app/sub/b.conf': 'b', 'salt/app/c.txt': 'c' });
  const value = async (...words) => (await host.call(...words)).value;
  const cached = await value('cp.cache_dir', 'salt://app', 'include_pat=*.conf');
  expect(cached).toEqual([
    expect.stringMatching(/cache\/.*\/app\/a.conf$/),
    expect.stringMatching(/\/app\/sub\/b.conf$/),
  ]);
  expect(await value('cp.list_minion')).toEqual(cached);
  expect(await value('cp.hash_file', 'salt://app/a.conf')).toEqual({
    hsum: hashOf('a', 'sha256'),
    hash_type: 'sha256',
  });
  await host.apply(
    'file.not_cached {name: salt://app/a.conf}',
    'file.not_cached {name: salt://../../../salt/app/c.txt}',
  );
  expect([await value('cp.is_cached', 'salt://app/a.conf'), host.read('salt/app/c.txt')]).toEqual(['', 'c']);

  const url = `${await host.serve((_, response) => response.end('payload'))}/tool.deb`;
  await host.apply(`file.cached {name: '${url}', source_hash: ${SUM}}`);
  const download = await value('cp.is_cached', url);
  expect([download, fs.readFileSync(download, 'utf8')]).toEqual([expect.stringMatching(/tool\.deb$/), 'payload']);

  expect(await value('cp.get_dir', 'salt://app/sub', '@OUT@/new')).toEqual([`${host.out}/new/sub/b.conf`]);
  expect(host.read('out/new/sub/b.conf')).toBe('b');
});
