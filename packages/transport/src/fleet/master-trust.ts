import { BrineError } from '@brine/core';
import type { KeyFiles } from '../keys/key-files';
import { fingerprint } from '../keys/key-pair';
import { describeAddress, type Address } from './address';
import { fetchMasterKey } from './key-port';

/** Decides which master key a minion believes: the one that fits `master_finger`, or else the first that it saw. */
export class MasterTrust {
  readonly #files: KeyFiles;
  readonly #finger: string | undefined;

  constructor(files: KeyFiles, masterFinger: string | undefined) {
    this.#files = files;
    this.#finger = masterFinger?.toLowerCase();
  }

  async masterKey(keyPort: Address, signal: AbortSignal): Promise<string> {
    const pinned = this.#files.pinnedMaster();
    if (pinned !== undefined) return this.#checked(pinned, `the key pinned in ${this.#files.pinnedMasterFile}`);
    const offered = await fetchMasterKey(keyPort, signal);
    return this.#files.pinMaster(this.#checked(offered, `the key of the master at ${describeAddress(keyPort)}`));
  }

  /** CURVE shows a wrong key only as a dropped connection, so after one this asks the master which key it has. */
  async assertUnchanged(pinned: string, keyPort: Address, signal: AbortSignal, isOneOfSeveral: boolean): Promise<void> {
    const offered = await fetchMasterKey(keyPort, signal).catch(() => pinned);
    if (offered === pinned) return;
    const advice = isOneOfSeveral
      ? "A minion's masters must share one store, and hold copies of one pki_dir. If the key of them all was replaced"
      : 'If its key was really replaced';
    throw new BrineError(
      `the master at ${describeAddress(keyPort)} has the key ${fingerprint(offered)}, not the one that this minion ` +
        `pinned. ${advice}, remove ${this.#files.pinnedMasterFile}`,
    );
  }

  #checked(key: string, description: string): string {
    if (this.#finger === undefined || this.#finger === fingerprint(key)) return key;
    throw new BrineError(`${description} has the fingerprint ${fingerprint(key)}, which is not the master_finger`);
  }
}
