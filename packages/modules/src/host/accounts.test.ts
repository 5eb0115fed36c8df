import os from 'node:os';
import { ScratchHost } from '../host.fixture';
import { Accounts } from './accounts';

const { username, uid } = os.userInfo();
let host;
beforeEach(() => (host = new ScratchHost()));
afterEach(() => host.remove());

function accountsWith(order) {
  host.write({ 'etc/passwd': `${username}:x:4242:1::/:/bin/sh\n`, 'etc/nsswitch.conf': `passwd: ${order}\n` });
  return new Accounts(`${host.root}/etc`);
}

test('the local file answers when the name service would ask it first', async () => {
  expect(await accountsWith('files ldap').user(username)).toMatchObject({ uid: 4242 });
  expect(await accountsWith('files ldap').user(4242)).toMatchObject({ name: username });
});

test('the name service answers when another source comes first, or the file lacks the account', async () => {
  expect(await accountsWith('sss files').user(username)).toMatchObject({ uid });
  expect(await accountsWith('files').user(uid)).toMatchObject({ name: username, uid });
});

test.each(['no-such-account', '--help', 'a;b', ''])('%j is nobody', async (name) => {
  expect(await new Accounts().user(name)).toBeUndefined();
  expect(await new Accounts().group(name)).toBeUndefined();
});
