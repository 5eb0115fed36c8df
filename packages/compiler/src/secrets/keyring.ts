import { join } from 'node:path';
import type { TreeSettings } from '@brine/config';
import type { Cipher } from '@brine/render';
import { decryptWithGpg } from './gpg';

const MOST_AT_ONCE = 4;
const MOST_CHARACTERS_KEPT = 32 * 2 ** 20;
/** Long enough for a fleet's compiles to share one failure, and too short to outlast the mending of its cause. */
const FAILURE_KEPT_MS = 2000;

/** The compiling machine's folders, in which its keys are by default. */
export interface KeyFolders {
  readonly config_dir: string;
  readonly pki_dir: string;
}

/** Decrypts with this machine's keys. Each ciphertext is decrypted once, whichever compiles meet it. */
export class Keyring {
  /** Oldest first. */
  readonly #plaintexts = new Map<string, Promise<Buffer>>();
  readonly #lanes: Promise<unknown>[] = Array.from({ length: MOST_AT_ONCE }, () => Promise.resolve());
  #characters = 0;

  constructor(
    private readonly settings: TreeSettings,
    private readonly folders: KeyFolders,
  ) {}

  decrypt(cipher: Cipher, ciphertext: string): Promise<Buffer> {
    const known = this.#plaintexts.get(ciphertext);
    if (known) return known;
    const plaintext = cipher === 'gpg' ? this.#withGpg(ciphertext) : this.#withNacl(ciphertext);
    plaintext.catch(() => setTimeout(() => this.#forget(ciphertext), FAILURE_KEPT_MS).unref());
    this.#plaintexts.set(ciphertext, plaintext);
    this.#characters += ciphertext.length;
    for (const oldest of this.#plaintexts.keys()) {
      if (this.#characters <= MOST_CHARACTERS_KEPT) break;
      this.#forget(oldest);
    }
    return plaintext;
  }

  #withGpg(message: string): Promise<Buffer> {
    const folder = this.settings.gpg_keydir ?? join(this.folders.config_dir, 'gpgkeys');
    const plaintext = Promise.resolve(this.#lanes.shift()).then(() => decryptWithGpg(message, folder));
    this.#lanes.push(plaintext.catch(() => undefined));
    return plaintext;
  }

  async #withNacl(written: string): Promise<Buffer> {
    const { NaclBoxes } = await import('./nacl');
    return new NaclBoxes(this.settings['nacl.config'], this.folders.pki_dir).decrypt(written.slice('NACL['.length, -1));
  }

  #forget(ciphertext: string): void {
    if (this.#plaintexts.delete(ciphertext)) this.#characters -= ciphertext.length;
  }
}
