import fs from 'node:fs';
import path from 'node:path';
import { makePrivateFolder, syncFolder } from '@brine/core';

const MOST_REMEMBERED = 1000;

/** The plans that this host has begun to apply: a file for each, which names the job. It is used under the state lock. */
export class AppliedPlans {
  readonly #folder: string;

  constructor(cacheDir: string) {
    this.#folder = path.join(cacheDir, 'brine', 'applied-plans-1');
  }

  jobThatApplied(plan: string): string | undefined {
    const file = path.join(this.#folder, plan);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  }

  add(plan: string, jid: string): void {
    const folder = makePrivateFolder(this.#folder);
    for (const old of fs.readdirSync(folder).sort().slice(0, -MOST_REMEMBERED)) fs.rmSync(path.join(folder, old));
    fs.writeFileSync(path.join(folder, plan), jid, { flush: true });
    syncFolder(folder);
  }
}
