import fs from 'node:fs';
import path from 'node:path';
import { decodeAs, describeError, encode, endingSchema, jidSchema, makePrivateFolder } from '@brine/core';
import type { Ending, Logger } from '@brine/core';
import { ConnectionLostError, fromMinion, type Channel } from '@brine/transport';
import { readRecords, writeRecords } from './record-file';

/**
 * The endings of `salt-call` jobs that the master has not confirmed, a file each, since only the daemon may write its
 * journal. The daemon or any later `salt-call` delivers them, and a second delivery changes nothing.
 */
export class Outtray {
  readonly #folder: string;
  readonly #log: Logger;

  constructor(cacheDir: string, log: Logger) {
    this.#folder = path.join(cacheDir, 'brine', 'returns');
    this.#log = log;
  }

  keep(jid: string, ending: Ending): void {
    try {
      writeRecords(path.join(makePrivateFolder(this.#folder), jid), [encode(ending)]);
    } catch (error) {
      this.#log.warn(`cannot keep the return of ${jid} on disk: ${describeError(error)}`);
    }
  }

  discard(jid: string): void {
    fs.rmSync(path.join(this.#folder, jid), { force: true });
  }

  async deliverAll(channel: Channel | undefined): Promise<void> {
    if (!channel || !fs.existsSync(this.#folder)) return;
    for (const jid of fs.readdirSync(this.#folder).filter((name) => jidSchema.safeParse(name).success)) {
      try {
        const [record] = readRecords(path.join(this.#folder, jid)) ?? [];
        if (record) await channel.request(fromMinion.end, { jid, ending: decodeAs(endingSchema, record) });
        this.discard(jid);
      } catch (error) {
        if (error instanceof ConnectionLostError) return;
        this.#log.warn(`the master has not stored the return of ${jid}, which is kept: ${describeError(error)}`);
      }
    }
  }
}
