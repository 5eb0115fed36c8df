import { KeyPair } from '../keys/key-pair';
import { isProved, prove } from './proof';

const [master, minion, other] = [new KeyPair(), new KeyPair(), new KeyPair()];
const claim = { challenge: 'c1', routingId: 'r1', id: 'web1', role: 'caller' };
const proof = prove(claim, minion, master.publicKey);

test('a proof holds for its own claim and key', () => {
  expect(isProved(claim, proof, master, minion.publicKey)).toBe(true);
});

test.each([
  ['on another connection', { routingId: 'r2' }],
  ['when it is replayed under a new challenge', { challenge: 'c2' }],
  ['for another id', { id: 'db1' }],
  ['for another role', { role: 'daemon' }],
  ['when text moves from one field to the next', { challenge: 'c1r', routingId: '1' }],
])('it fails %s', (_, change) => {
  expect(isProved({ ...claim, ...change }, proof, master, minion.publicKey)).toBe(false);
});

test('it fails for another key, at another master, and when it is empty', () => {
  expect(isProved(claim, proof, master, other.publicKey)).toBe(false);
  expect(isProved(claim, proof, other, minion.publicKey)).toBe(false);
  expect(isProved(claim, Buffer.alloc(0), master, minion.publicKey)).toBe(false);
});

test.each([
  '00'.repeat(32),
  `01${'00'.repeat(31)}`,
  'e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800',
  `ec${'ff'.repeat(30)}7f`,
])('the low-order key %s, whose shared secret anyone knows, is refused', (hex) => {
  const key = Buffer.from(hex, 'hex').toString('base64');
  expect(() => isProved(claim, proof, master, key)).toThrow('not a usable X25519 key');
});
