import { createHash, randomBytes } from 'node:crypto';
import { BrineError } from '@brine/core';

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const USUAL_ROUNDS = 5000;
const MOST_ROUNDS = 1_000_000;
const LONGEST_PASSWORD = 511;
const SETTING = /^\$([56])\$(?:rounds=([1-9]\d{3,8})\$)?([./0-9A-Za-z]{1,16})[./0-9A-Za-z]*(?:\$|$)/;

export type CryptAlgorithm = 'sha256' | 'sha512';

/** A password as crypt(3) hashes it. The salt may start with `rounds=N$`. */
export function hashPassword(password: string, algorithm: CryptAlgorithm = 'sha512', salt = randomSalt()): string {
  const hash = hashLike(`$${algorithm === 'sha256' ? 5 : 6}$${salt}`, password);
  if (hash !== undefined) return hash;
  throw new BrineError(
    `a salt is letters, digits, '.' and '/', which may follow rounds=N$ for N from 1000 to ${MOST_ROUNDS}`,
  );
}

/** The hash of a password with the method and salt of `model`, or undefined when that is not SHA-256 or SHA-512. */
export function hashLike(model: string, password: string): string | undefined {
  const key = Buffer.from(password);
  if (key.length > LONGEST_PASSWORD || key.includes(0))
    throw new BrineError(`a password has at most ${LONGEST_PASSWORD} bytes, and no NUL character`);
  const [, method, rounds, salt] = SETTING.exec(model) ?? [];
  if (method === undefined || salt === undefined || Number(rounds) > MOST_ROUNDS) return undefined;
  const digest = shaCrypt(method === '5' ? 'sha256' : 'sha512', key, Buffer.from(salt), Number(rounds ?? USUAL_ROUNDS));
  return `$${method}$${rounds ? `rounds=${rounds}$` : ''}${salt}$${encode(digest)}`;
}

function randomSalt(): string {
  return randomBytes(12).toString('base64').replaceAll('+', '.');
}

/** As specified in "Unix crypt using SHA-256 and SHA-512", by Ulrich Drepper. */
function shaCrypt(algorithm: CryptAlgorithm, key: Buffer, salt: Buffer, rounds: number): Buffer {
  const digestOf = (...parts: Buffer[]): Buffer => createHash(algorithm).update(Buffer.concat(parts)).digest();
  const repeated = (bytes: Buffer, times: number): Buffer[] => Array.from({ length: times }, () => bytes);
  const alternate = digestOf(key, salt, key);
  const byLength: Buffer[] = [];
  for (let bits = key.length; bits > 0; bits >>= 1) byLength.push(bits & 1 ? alternate : key);
  let digest = digestOf(key, salt, Buffer.alloc(key.length, alternate), ...byLength);
  const keyMask = Buffer.alloc(key.length, digestOf(...repeated(key, key.length)));
  const saltMask = Buffer.alloc(salt.length, digestOf(...repeated(salt, 16 + digest.readUInt8(0))));
  for (let round = 0; round < rounds; round++) {
    const middle = [...(round % 3 ? [saltMask] : []), ...(round % 7 ? [keyMask] : [])];
    digest = round % 2 ? digestOf(keyMask, ...middle, digest) : digestOf(digest, ...middle, keyMask);
  }
  return digest;
}

/** Each group takes one byte from each third of the digest, turned one place further than the last. */
function encode(digest: Buffer): string {
  const third = Math.floor(digest.length / 3);
  const turn = digest.length === 32 ? 2 : 1;
  const groups = Array.from({ length: third }, (_, group) =>
    [0, 1, 2].map((place) => digest.readUInt8(group + third * ((group * turn + place) % 3))),
  );
  groups.push([...digest.subarray(3 * third)].reverse());
  return groups.map(encodeGroup).join('');
}

function encodeGroup(bytes: number[]): string {
  const bits = Buffer.from(bytes).readUIntBE(0, bytes.length);
  return Array.from({ length: bytes.length + 1 }, (_, place) => ALPHABET.charAt((bits >> (6 * place)) & 63)).join('');
}
