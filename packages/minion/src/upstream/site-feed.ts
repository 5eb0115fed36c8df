import fs from 'node:fs';
import type { SiteListing } from '@brine/core';
import { fromMinion, type Channel } from '@brine/transport';
import type { FileCache } from './file-cache';
import type { Ask } from './master-files';
import type { SiteSource } from './upstream';

/** The master's listing of the site's own modules. Each job names its digest, so it is asked for only after an edit. */
export class SiteFeed {
  readonly #cache: FileCache;
  #digest: string | undefined;
  #offered: { readonly jid: string | undefined; readonly digest: string | undefined } | undefined;
  #listing: SiteListing | undefined;

  constructor(cache: FileCache) {
    this.#cache = cache;
  }

  /** Takes the master's word on what the digest is for the job that it offers. */
  expect(digest: string | undefined, jid?: string): void {
    this.#digest = digest;
    this.#offered = { jid, digest };
  }

  /** The job's id, if the master wants to be told which job asks. */
  nameFor(jid: string | undefined): string | undefined {
    return this.#listing?.pinsJobs ? jid : undefined;
  }

  async current(ask: Ask, job?: string): Promise<SiteSource> {
    const [known, jid, offered] = [this.#listing, this.nameFor(job), this.#offered];
    // Jobs that are held to different commits may have different modules.
    const isRight =
      jid === undefined ? known?.digest === this.#digest : jid === offered?.jid && known?.digest === offered.digest;
    return this.#sourceOf(known && isRight ? known : await this.#renew(ask, jid), ask, jid);
  }

  /** For a new connection, which the link does not offer to anyone until the grains have been announced over it. */
  async over(channel: Channel): Promise<SiteSource> {
    const ask: Ask = (message, body) => channel.request(message, body);
    return this.#sourceOf(await this.#renew(ask), ask);
  }

  async #renew(ask: Ask, jid?: string): Promise<SiteListing> {
    const expected = this.#digest;
    const listing = await ask(fromMinion.site, jid ?? null);
    // A job that arrived meanwhile may know of a later edit.
    if (this.#digest === expected) this.#digest = listing.digest;
    return (this.#listing = listing);
  }

  #sourceOf({ environments }: SiteListing, ask: Ask, jid?: string): SiteSource {
    const read: SiteSource['read'] = async (saltenv, path) => {
      const entry = environments.find((each) => each.saltenv === saltenv)?.files.find((each) => each.path === path);
      if (!entry) return undefined;
      const chunkAt = (offset: number) => ask(fromMinion.fileChunk, { saltenv, path, offset, jid });
      return fs.promises.readFile(
        this.#cache.find(entry) ?? (await this.#cache.fetch(entry, `salt://${path}`, chunkAt)),
      );
    };
    return { environments, read };
  }
}
