import fs from 'node:fs';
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

test('a run reads the accounts once, and again after anything that may have changed them', async () => {
  host.write({ 'out/f': '' });
  const owned = `file.managed {name: @OUT@/f, user: ${username}}`;
  const reading = jest.spyOn(fs, 'readFileSync');
  const readsIn = async (...states) => {
    reading.mockClear();
    await host.apply(...states);
    return reading.mock.calls.filter(([path]) => path === '/etc/nsswitch.conf').length;
  };
  expect(await readsIn(owned, owned, owned)).toBe(1);
  expect(await readsIn(owned, 'cmd.run {name: exit 0}', owned, owned)).toBe(2);
  expect(await readsIn(owned, 'test.nop {unless: exit 0}', owned)).toBe(2);
  reading.mockRestore();
});
