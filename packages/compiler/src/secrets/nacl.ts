import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NaclConfig } from '@brine/config';
import { BrineError, describeError } from '@brine/core';
import { blake2b } from '@noble/hashes/blake2';
import nacl from 'tweetnacl';

const KEY_BYTES = 32;
const NONCE_BYTES = 24;

/** Salt's two kinds of box, which are libsodium's, under the keys that `nacl.config` names. All text is base64. */
export class NaclBoxes {
  readonly #secretKeyFile: string;
  readonly #publicKeyFile: string;

  constructor(
    private readonly config: NaclConfig,
    pkiDir: string,
  ) {
    this.#secretKeyFile = config.sk_file ?? join(pkiDir, 'master/nacl');
    this.#publicKeyFile = config.pk_file ?? join(pkiDir, 'master/nacl.pub');
  }

  /** The pair of the secret key, or with none a new pair. */
  static keyPair(secretKey = base64(randomBytes(KEY_BYTES))): { sk: string; pk: string } {
    return {
      sk: secretKey,
      pk: base64(nacl.box.keyPair.fromSecretKey(keyFrom(secretKey, 'the secret key')).publicKey),
    };
  }

  encrypt(plaintext: Uint8Array): string {
    if (this.config.box_type === 'secretbox') {
      const nonce = randomBytes(NONCE_BYTES);
      return base64(nonce, nacl.secretbox(plaintext, nonce, this.#secretKey()));
    }
    const [recipient, sender] = [readKey(this.config.pk, this.#publicKeyFile), nacl.box.keyPair()];
    const nonce = sealingNonce(sender.publicKey, recipient);
    return base64(sender.publicKey, nacl.box(plaintext, nonce, recipient, sender.secretKey));
  }

  decrypt(ciphertext: string): Buffer {
    const { box_type } = this.config;
    const open = box_type === 'secretbox' ? openSecretBox : openSealedBox;
    const plaintext = open(Buffer.from(ciphertext, 'base64'), this.#secretKey());
    if (!plaintext) throw new BrineError(`it is damaged, or is not a ${box_type} for this key`);
    return Buffer.from(plaintext);
  }

  #secretKey(): Uint8Array {
    return readKey(this.config.sk, this.#secretKeyFile);
  }
}

function openSecretBox(box: Buffer, key: Uint8Array): Uint8Array | null {
  if (box.length < NONCE_BYTES) return null;
  return nacl.secretbox.open(box.subarray(NONCE_BYTES), box.subarray(0, NONCE_BYTES), key);
}

function openSealedBox(box: Buffer, key: Uint8Array): Uint8Array | null {
  if (box.length < KEY_BYTES) return null;
  const sender = box.subarray(0, KEY_BYTES);
  const nonce = sealingNonce(sender, nacl.box.keyPair.fromSecretKey(key).publicKey);
  return nacl.box.open(box.subarray(KEY_BYTES), nonce, sender, key);
}

function sealingNonce(sender: Uint8Array, recipient: Uint8Array): Uint8Array {
  return blake2b(Buffer.concat([sender, recipient]), { dkLen: NONCE_BYTES });
}

function readKey(written: string | undefined, file: string): Uint8Array {
  if (written !== undefined) return keyFrom(written, 'the key that was given');
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new BrineError(`cannot read the nacl key (nacl.config names its file): ${describeError(error)}`);
  }
  return keyFrom(text, file);
}

function keyFrom(text: string, origin: string): Uint8Array {
  const key = Buffer.from(text, 'base64');
  if (key.length !== KEY_BYTES)
    throw new BrineError(`${origin} is not a nacl key, which is ${KEY_BYTES} bytes in base64`);
  return key;
}

function base64(...parts: Uint8Array[]): string {
  return Buffer.concat(parts).toString('base64');
}
