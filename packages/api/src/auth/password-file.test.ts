import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLogger } from '@brine/core';
import { isInPasswordFile } from './password-file';

const PASSWORD = 'pässword';
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-passwords-'));
const filename = path.join(folder, 'users');
const defaults = {
  filename,
  filetype: 'text',
  hashtype: 'plaintext',
  field_separator: ':',
  username_field: 1,
  password_field: 2,
};

afterAll(() => fs.rmSync(folder, { recursive: true }));

async function verdicts(text, options, log = silentLogger) {
  fs.writeFileSync(filename, text);
  const check = (name, password) => isInPasswordFile({ ...defaults, ...options }, name, password, log);
  return [await check('ada', PASSWORD), await check('ada', 'password'), await check('eve', PASSWORD)];
}

// Made by openssl passwd and by crypt(3).
test.each([
  '$2y$04$abcdefghijklmnopqrstuum174eFeoTj0DHmtuueFaS3Wde4P7wHG',
  '$apr1$saltsalt$553eXAj/BD3irf9w9nutz/',
  '$1$saltsalt$QgbQ7EUpcKNQTLgSVL4qr/',
  '$5$saltsalt$rQBvFGQx3u6doxkk7cvWbhhnhS2qa1.FI.tt6NGFH66',
  '$6$saltsalt$rVIyJtXnL0mXUCLepstXWqeOv9JVyd7nOH8wn0BvOU5lCiAviUJLxXZ5CkPgq6XNTHV22yG4mV0IO9gqPL5WQ.',
  '{SHA}I7dElEdfX4dJgLdnbVEeI9iG2mQ=',
])('htpasswd: %s admits its own user with its own password', async (hash) => {
  expect(await verdicts(`ada:${hash}\n`, { filetype: 'htpasswd' })).toEqual([true, false, false]);
});

test.each([
  [{ filetype: 'htpasswd' }, PASSWORD, 'Brine cannot check a hash of this kind'],
  [{}, '$apr1$saltsalt$553eXAj/BD3irf9w9nutz/', 'this hash needs ^filetype: htpasswd'],
  [{ hashtype: 'sha256' }, createHash('md5').update(PASSWORD).digest('hex'), 'this is not a digest of the type sha256'],
])('with %j, %s admits nobody, not even as a password, and its line is logged', async (options, hash, reason) => {
  const error = jest.fn();
  expect(await verdicts(`\nada:${hash}\n`, options, { ...silentLogger, error })).toEqual([false, false, false]);
  expect(await isInPasswordFile({ ...defaults, ...options }, 'ada', hash, silentLogger)).toBe(false);
  expect(error).toHaveBeenCalledWith(expect.stringContaining(`${filename}:2: ${reason}`));
});

test.each([
  [{ filetype: 'htpasswd' }, '{SHA}I7dElEdfX4dJgLdnbVEeI9iG2mQ='],
  [{ hashtype: 'md5' }, createHash('md5').update(PASSWORD).digest('hex')],
])('with %j, a space may follow the colon', async (options, hash) => {
  expect(await verdicts(`ada: ${hash}`, options)).toEqual([true, false, false]);
});

test('htdigest: only the realm that is named counts', async () => {
  const text = `ada:other:${'0'.repeat(32)}\nada:shop:55093782e142a36c857c8b07b6c60981\n`;
  expect(await verdicts(text, { filetype: 'htdigest', realm: 'shop' })).toEqual([true, false, false]);
});

test('text: the fields may be any, and a digest in either case', async () => {
  const text = `1|${createHash('sha512').update(PASSWORD).digest('hex').toUpperCase()}|ada`;
  expect(await verdicts(text, { hashtype: 'sha512', field_separator: '|', username_field: 3 })).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  `\ufeffada:${PASSWORD}`,
  `bo:x\r\nada:${PASSWORD}\r\n`,
  `# users\n\nnonsense\n  ada:${PASSWORD}  \nada:password\n`,
])('%j reads as a clean file does', async (text) => {
  expect(await verdicts(text)).toEqual([true, false, false]);
});

test('a user who is commented out, or has no password, cannot log in', async () => {
  fs.writeFileSync(filename, '#ada:x\nbo:\n');
  const check = (name, password) => isInPasswordFile(defaults, name, password, silentLogger);
  expect([await check('#ada', 'x'), await check('ada', 'x'), await check('bo', '')]).toEqual([false, false, false]);
});
