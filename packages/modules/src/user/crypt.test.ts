import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { hashLike, hashPassword } from './crypt';

const byOpenssl = (password, algorithm, salt) =>
  execFileSync('openssl', ['passwd', algorithm === 'sha256' ? '-5' : '-6', '-salt', salt, '-stdin'], {
    input: `${password}\n`,
    encoding: 'utf8',
  }).trim();

test("hashes are openssl's, also where a password's length is a multiple of the digest's", () => {
  const passwords = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 20 });
  const salts = fc.stringMatching(/^(rounds=100[0-9]\$)?[./0-9A-Za-z]{1,20}$/);
  const examples = [
    ['x'.repeat(32), 'sha256', 'salt'],
    ['x'.repeat(64), 'sha512', 'salt'],
    ['x'.repeat(129), 'sha512', 'salt'],
  ];
  const agrees = (...args) => hashPassword(...args) === byOpenssl(...args);
  fc.assert(fc.property(passwords, fc.constantFrom('sha256', 'sha512'), salts, agrees), {
    seed: 1,
    numRuns: 12,
    examples,
  });
});

test('a hash is made again from its own salt, and only for the same password', () => {
  const hash = hashPassword('right');
  expect([hashLike(hash, 'right') === hash, hashLike(hash, 'wrong') === hash]).toEqual([true, false]);
  expect(hashPassword('right')).not.toBe(hash);
});

test.each(['!', '$y$j9T$salt$hash', '$6$rounds=999999999$salt$hash'])('%s is no model', (model) => {
  expect(hashLike(model, 'secret')).toBeUndefined();
});
