import fs from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from '../../../../test/support/scratch';
import { KeyFiles } from './key-files';
import { KeyPair } from './key-pair';

let scratch, files, keyFile;
beforeEach(() => {
  scratch = scratchFolder();
  files = new KeyFiles(path.join(scratch, 'pki', 'minion'));
  keyFile = path.join(files.folder, 'brine-minion.key');
});
afterEach(() => removeFolder(scratch));

const modeOf = (file) => fs.statSync(file).mode & 0o777;

test('a key is made on first use, privately, and is the same ever after', () => {
  expect(files.existing('minion')).toBeUndefined();
  const { publicKey, secretKey } = files.own('minion');
  expect(new KeyFiles(files.folder).own('minion').publicKey).toBe(publicKey);
  expect(JSON.parse(fs.readFileSync(keyFile, 'utf8'))).toEqual({ format: 1, key: secretKey });
  expect(fs.readdirSync(files.folder)).toEqual(['brine-minion.key']);
  expect([modeOf(files.folder), modeOf(keyFile)]).toEqual([0o700, 0o600]);
  expect(files.own('master').publicKey).not.toBe(publicKey);
});

test('the first master key to be pinned stays', () => {
  const [first, second] = [new KeyPair().publicKey, new KeyPair().publicKey];
  expect(files.pinnedMaster()).toBeUndefined();
  expect([files.pinMaster(first), files.pinMaster(second), files.pinnedMaster()]).toEqual([first, first, first]);
});

test('a newer format is named as such', () => {
  files.own('minion');
  fs.writeFileSync(keyFile, '{"format": 2, "keys": []}');
  expect(() => files.own('minion')).toThrow(`${keyFile} has format 2, which needs a newer Brine`);
});

test.each([
  ['empty', () => ''],
  ['cut short', (text) => text.slice(0, -4)],
  ['short of one character of the key', (text) => text.replace(/"key":"./, '"key":"')],
  ['without its format', (text) => text.replace('"format":1,', '')],
])('a file that is %s is reported, never quoted and never replaced', (_, damage) => {
  files.own('minion');
  const damaged = damage(fs.readFileSync(keyFile, 'utf8'));
  fs.writeFileSync(keyFile, damaged);
  const message = `the key file ${keyFile} is damaged; restore it from a backup, or remove it to start afresh`;
  expect(() => files.own('minion')).toThrow(new Error(message));
  expect(fs.readFileSync(keyFile, 'utf8')).toBe(damaged);
});

test('a file that cannot be read is not taken for a missing one', () => {
  fs.mkdirSync(keyFile, { recursive: true });
  expect(() => files.own('minion')).toThrow(`cannot read the key file ${keyFile}`);
});
