import { userInfo } from 'node:os';
import fc from 'fast-check';
import { ScratchHost } from '../host.fixture';
import { formatKeyLine, parseKeyLine } from './authorized-keys';

let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

const { username } = userInfo();
const BEFORE =
  '# ssh-rsa AAAA off\r\n\r\nnot a key\r\ncommand="x ssh-rsa AAAA y" ssh-rsa BBBB bob\r\nssh-rsa\tAAAA  ann b\r\n';

async function after(fun, args) {
  host.write({ 'out/keys': BEFORE });
  const [result] = await host.apply(`ssh_auth.${fun} {user: ${username}, config: @OUT@/keys, ${args}}`);
  return { ...result, text: host.read('out/keys') };
}

test('only the lines of the keys that are meant change', async () => {
  expect((await after('present', 'name: "ssh-rsa AAAA ann b\\n"')).text).toBe(BEFORE);
  expect((await after('present', 'name: AAAA ann, options: no-pty')).text).toBe(
    BEFORE.replace(/ssh-rsa\t.*/, 'no-pty ssh-rsa AAAA ann'),
  );
  expect((await after('absent', 'name: AAAA')).text).toBe(BEFORE.replace(/ssh-rsa\t.*\r\n/, ''));
  expect(await after('manage', 'ssh_keys: [AAAA ann b, ssh-ed25519 CCCC cy]')).toMatchObject({
    changes: { BBBB: 'Key removed', CCCC: 'New' },
    text: `${BEFORE.replace(/command.*\r\n/, '')}ssh-ed25519 CCCC cy\r\n`,
  });
});

test.each([
  ['name: "CCCC\\nssh-rsa DDDD"', 'one line'],
  ['name: CCCC, comment: "a\\nssh-rsa DDDD"', 'one line'],
  ['name: CCCC, options: [ssh-rsa DDDD]', 'not a valid'],
  ['name: CCCC, options: [command="open]', 'not a valid'],
  ['name: "not-base64"', 'not a valid'],
  ['source: salt://keys', 'line 2 of keys'],
])('%s is refused', async (args, comment) => {
  host.write({ 'salt/keys': 'ssh-rsa CCCC\n<html>\n' });
  expect(await after('present', args)).toMatchObject({
    result: false,
    comment: expect.stringContaining(comment),
    text: BEFORE,
  });
});

test('the functions answer with the words of Salt', async () => {
  const call = async (fun, ...words) => (await host.call(`ssh.${fun}`, username, ...words, 'config=@OUT@/keys')).value;
  expect([await call('set_auth_key', 'YWJj'), await call('set_auth_key', 'YWJj')]).toEqual(['new', 'no change']);
  expect([await call('check_key', 'YWJj', 'rsa', 'c'), await call('set_auth_key', 'YWJj', 'rsa', 'c')]).toEqual([
    'update',
    'replace',
  ]);
  expect(await call('auth_keys')).toEqual({
    YWJj: { enc: 'ssh-rsa', comment: 'c', options: [], fingerprint: expect.stringMatching(/^ba:78:16/) },
  });
  expect([await call('rm_auth_key', 'YWJj'), await call('rm_auth_key', 'YWJj')]).toEqual([
    'Key removed',
    'Key not present',
  ]);
});

test('a line reads back as it was written, whatever is in its quotes', () => {
  const option = fc.string().map((value) => `command="${value.replaceAll('"', '\\"')}."`);
  const property = fc.property(fc.array(option), fc.string(), (options, comment) => {
    const entry = { options, enc: 'sk-ssh-ed25519@openssh.com', key: 'AAAA', comment: comment.trim() };
    expect(parseKeyLine(formatKeyLine(entry))).toEqual(entry);
  });
  fc.assert(property, { seed: 1 });
});
