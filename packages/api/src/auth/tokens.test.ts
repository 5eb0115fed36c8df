import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { silentLogger } from '@brine/core';
import { Tokens } from './tokens';

const ada = { eauth: 'file', name: 'ada', groups: ['ops'] };
let scratch, folder;
const open = (lifeSeconds = 60) => Tokens.open(folder, lifeSeconds, silentLogger);

beforeEach(() => {
  scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-tokens-'));
  folder = path.join(scratch, 'tokens');
  jest.useFakeTimers();
});

afterEach(() => {
  jest.useRealTimers();
  fs.rmSync(scratch, { recursive: true });
});

test('a token outlasts a restart, in a private file that does not hold it', () => {
  const { token, session } = open().issue(ada);
  const file = path.join(folder, session.id);
  expect(open().find(token).identity).toEqual(ada);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(file + fs.readFileSync(file, 'latin1')).not.toContain(token);
  expect(open().find(session.id)).toBeUndefined();
});

test('a token that was revoked stays so', () => {
  const tokens = open();
  const { token, session } = tokens.issue(ada);
  tokens.revoke(session);
  expect([tokens.find(token), open().find(token)]).toEqual([undefined, undefined]);
});

test('a shorter token_expire also ends the tokens that were given before it, and their files go', () => {
  const { token } = open(3600).issue(ada);
  jest.advanceTimersByTime(61_000);
  expect(open(3600).find(token)).toBeDefined();
  expect(open(60).find(token)).toBeUndefined();
  expect(fs.readdirSync(folder)).toEqual([]);
});

test('a file that is cut short costs only its own token', () => {
  const tokens = open();
  const [damaged, whole] = [tokens.issue(ada), tokens.issue(ada)];
  fs.truncateSync(path.join(folder, damaged.session.id), 9);
  expect([open().find(damaged.token), open().find(whole.token)]).toEqual([undefined, whole.session]);
});

test('a token that cannot be stored still works', () => {
  const tokens = open();
  fs.rmdirSync(folder);
  expect(tokens.find(tokens.issue(ada).token).identity).toEqual(ada);
});
