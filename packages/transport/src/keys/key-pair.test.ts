import nacl from 'tweetnacl';
import { fingerprint, keyBytes, KeyPair } from './key-pair';
import { seal, storageKey, unseal } from './sealing';
import { curveText } from './z85';

test('the public and shared keys are those that NaCl computes', () => {
  const [ours, theirs] = [new KeyPair(), new KeyPair()];
  const [secret, peer] = [ours.secretKey, theirs.publicKey].map((key) => Uint8Array.from(keyBytes(key)));
  expect([...keyBytes(ours.publicKey)]).toEqual([...nacl.box.keyPair.fromSecretKey(secret).publicKey]);
  expect(ours.sharedKey(theirs.publicKey)).toEqual(nacl.box.before(peer, secret));
});

test('a fingerprint is the SHA-256 of the key, with colons', () => {
  expect(fingerprint(Buffer.alloc(32).toString('base64'))).toMatch(/^66:68:7a:ad(:[0-9a-f]{2}){26}:29:25$/);
});

test("Z85 matches its specification's example", () => {
  expect(curveText(Buffer.from('864FD26FB559F75B', 'hex').toString('base64'))).toBe('HelloWorld');
});

test('what is sealed opens only unaltered, and only for its owner and purpose', () => {
  const keys = new KeyPair();
  const key = storageKey(keys, 'pillar');
  const sealed = seal(Buffer.from('hunter2'), key);
  expect(sealed.includes('hunter2')).toBe(false);
  expect(String(Buffer.from(unseal(sealed, key)))).toBe('hunter2');
  expect(unseal(sealed, storageKey(keys, 'mine'))).toBeUndefined();
  expect(unseal(sealed, storageKey(new KeyPair(), 'pillar'))).toBeUndefined();
  expect(unseal(sealed.subarray(0, 10), key)).toBeUndefined();
  sealed[sealed.length - 1] ^= 1;
  expect(unseal(sealed, key)).toBeUndefined();
});
