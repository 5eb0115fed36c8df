import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { ScratchHost } from './host.fixture';
import { hashOf } from './host/hash';
import { which } from './host/query';

const { username, uid } = os.userInfo();
const TEXT = '# Port 22\nUseDNS no\n';

let host;
beforeEach(() => {
  host = new ScratchHost();
  host.write({ 'out/conf': TEXT, 'salt/hello': 'hello {{ who }}\n' });
  fs.chmodSync(`${host.out}/conf`, 0o640);
  fs.symlinkSync('conf', `${host.out}/link`);
});
afterEach(() => host.remove());

const answer = async (...words) => (await host.call(...words)).value;

test.each([
  [['file.read', '@OUT@/conf'], TEXT],
  [['file.seek_read', '@OUT@/conf', '4', '2'], Buffer.from('Port')],
  [['file.file_exists', '@OUT@/link'], true],
  [['file.file_exists', '@OUT@/conf/below'], false],
  [['file.directory_exists', '@OUT@/conf'], false],
  [
    ['file.readdir', '@OUT@'],
    ['.', '..', 'conf', 'link'],
  ],
  [
    ['file.find', '@OUT@', 'type=f'],
    [expect.stringMatching(/out\/conf$/), expect.stringMatching(/out\/link$/)],
  ],
  [['file.get_mode', '@OUT@/link'], '0640'],
  [['file.get_user', '@OUT@/conf'], username],
  [['file.get_hash', '@OUT@/conf', 'md5'], hashOf(TEXT, 'md5')],
  [['file.stats', '@OUT@/link', 'follow_symlinks=False'], expect.objectContaining({ type: 'link', uid })],
  [['file.contains', '@OUT@/conf', 'DNS no'], true],
  [['file.contains', '@OUT@/nothing', 'DNS'], false],
  [['file.contains_regex', '@OUT@/conf', '^Port'], false],
  [['file.contains_regex', '@OUT@/conf', '^Port', "lchar='# '"], true],
  [['file.search', '@OUT@/conf', '^usedns', 'flags=[IGNORECASE, MULTILINE]'], true],
  [['file.search', '@OUT@/conf', '^usedns'], false],
  [['user.info', username], expect.objectContaining({ name: username, uid })],
  [['user.info', 'no-such-account'], {}],
  [['user.list_users'], expect.arrayContaining(['root'])],
  [['environ.get', 'constructor', 'unset'], 'unset'],
  [['environ.item', 'PATH'], { PATH: process.env.PATH }],
  [['network.ip_addrs', 'include_loopback=True', 'cidr=127.0.0.1/32'], ['127.0.0.1']],
  [['network.ip_addrs', 'cidr=127.0.0.0/8'], []],
  [['dnsutil.A', '127.0.0.1'], ['127.0.0.1']],
  [['dnsutil.AAAA', '127.0.0.1'], []],
  [['alternatives.show_current', 'no-such-alternative'], false],
  [['cmd.which_bin', '[no-such-program, sh]'], expect.stringMatching(/\/sh$/)],
  [['cmd.has_exec', 'no-such-program'], false],
  [['cp.cache_file', 'salt://nothing'], false],
  [['cp.get_url', 'salt://hello', 'None'], 'hello {{ who }}\n'],
])('%j', async (words, expected) => expect(await answer(...words)).toEqual(expected));

test('an endless file is refused', () => expect(answer('file.read', '/dev/zero')).rejects.toThrow('over 64 MiB'));

test('cp writes a file or a rendered template where it is told to', async () => {
  expect(await answer('cp.get_file', 'salt://hello', '@OUT@/a/', 'makedirs=True')).toBe(`${host.out}/a/hello`);
  await answer('cp.get_template', 'salt://hello', '@OUT@/link', 'who=you');
  expect([host.read('out/a/hello'), host.read('out/conf')]).toEqual(['hello {{ who }}\n', 'hello you\n']);
  await expect(answer('cp.get_file', 'salt://hello', '@OUT@/b/c')).rejects.toThrow('does not exist');
});

(which('git') ? test : test.skip)('git.current_branch (needs git)', async () => {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.org', ...args], { cwd: host.out });
  git('init', '-qb', 'topic');
  git('commit', '--allow-empty', '-qm', 'first');
  expect(await answer('git.current_branch', '@OUT@')).toBe('topic');
});

(fs.existsSync('/etc/debian_version') ? test : test.skip)('pkg.version (needs dpkg)', async () => {
  const dpkg = (...args) => execFileSync('dpkg-query', args).toString();
  host.grains.set('os_family', 'Debian').set('osarch', dpkg('-Wf', '${Architecture}', 'dpkg'));
  const version = dpkg('-Wf', '${Version}', 'dpkg');
  expect(await answer('pkg.version', 'dpkg')).toBe(version);
  expect(await answer('pkg.version', 'dpk?', '-o')).toEqual({ dpkg: version, '-o': '' });
});

describe('http.query', () => {
  const echo = (request, response) => {
    const { method, url, headers } = request;
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => {
      response.writeHead(url === '/nothing' ? 404 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ method, url, body, token: headers['x-token'] ?? null }));
    });
  };

  test('sends what it is given, and decodes the answer', async () => {
    const words = [
      'method=POST',
      'params={q: a b}',
      'data={n: 1}',
      'header_dict={X-Token: t}',
      'decode=True',
      'status=True',
    ];
    expect(await answer('http.query', await host.serve(echo), ...words)).toMatchObject({
      status: 200,
      dict: { method: 'POST', url: '/?q=a+b', body: 'n=1', token: 't' },
    });
  });

  test('reports a failure under error', async () => {
    expect(await answer('http.query', `${await host.serve(echo)}/nothing`)).toMatchObject({
      status: 404,
      error: 'HTTP 404: Not Found',
    });
  });

  test('keeps its headers from another server that it is sent on to', async () => {
    const location = await host.serve(echo);
    const url = await host.serve((_request, response) => response.writeHead(302, { location }).end());
    expect((await answer('http.query', url, 'header_dict={X-Token: t}', 'decode=True')).dict.token).toBeNull();
  });
});
