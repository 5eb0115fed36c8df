import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { BrineError, describeError, errorCode, makePrivateFolder, syncFolder } from '@brine/core';
import * as z from 'zod/mini';
import { KeyPair, keyTextSchema } from './key-pair';

const KEY_FORMAT = 1;

const formatSchema = z.object({ format: z.int() });
const keyFileSchema = z.object({ format: z.literal(KEY_FORMAT), key: keyTextSchema });

/** The key files in a `pki_dir`. Their names are Brine's own, so Salt can use the same folder. */
export class KeyFiles {
  constructor(readonly folder: string) {}

  get pinnedMasterFile(): string {
    return path.join(this.folder, 'brine-pinned-master.pub');
  }

  /** The daemon's own key, which is made on first use. */
  own(role: 'master' | 'minion'): KeyPair {
    return this.existing(role) ?? new KeyPair(createKeyFile(this.#ownFile(role), new KeyPair().secretKey));
  }

  existing(role: 'master' | 'minion'): KeyPair | undefined {
    const secretKey = readKeyFile(this.#ownFile(role));
    return secretKey === undefined ? undefined : new KeyPair(secretKey);
  }

  pinnedMaster(): string | undefined {
    return readKeyFile(this.pinnedMasterFile);
  }

  /** Pins `publicKey` unless another process has just pinned one, and gives the key that is pinned. */
  pinMaster(publicKey: string): string {
    return createKeyFile(this.pinnedMasterFile, publicKey);
  }

  #ownFile(role: string): string {
    return path.join(this.folder, `brine-${role}.key`);
  }
}

function readKeyFile(file: string): string | undefined {
  let written: unknown;
  try {
    written = JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    // JSON's own message would quote the secret.
    if (errorCode(error)) throw new BrineError(`cannot read the key file ${file}: ${describeError(error)}`);
  }
  const key = keyFileSchema.safeParse(written).data?.key;
  if (key !== undefined) return key;
  const format = formatSchema.safeParse(written).data?.format ?? KEY_FORMAT;
  if (format > KEY_FORMAT) throw new BrineError(`${file} has format ${format}, which needs a newer Brine`);
  throw new BrineError(`the key file ${file} is damaged; restore it from a backup, or remove it to start afresh`);
}

/** A link is made whole or not at all, and never replaces a file, so of two processes that race, both get one key. */
function createKeyFile(file: string, key: string): string {
  const folder = makePrivateFolder(path.dirname(file));
  // Containers that share the folder may share a pid too.
  const draft = `${file}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, `${JSON.stringify({ format: KEY_FORMAT, key })}\n`, { mode: 0o600, flush: true });
    try {
      fs.linkSync(draft, file);
    } finally {
      fs.rmSync(draft);
    }
    syncFolder(folder);
    return key;
  } catch (error) {
    const winner = errorCode(error) === 'EEXIST' ? readKeyFile(file) : undefined;
    if (winner === undefined) throw new BrineError(`cannot write the key file ${file}: ${describeError(error)}`);
    return winner;
  }
}
