import fs from 'node:fs';
import path from 'node:path';
import type { LoadedConfig, MasterAddress, MinionSettings } from '@brine/config';
import { dict, equals, SLOW_GRAINS, type Dict, type GrainLookUp, type Logger, type MinionFacts } from '@brine/core';
import { readHostGrains } from '@brine/modules';
import type { Channel } from '@brine/transport';
import { SiteGrainSource } from './site/grain-source';
import { grainsForJob, HostGrainSource } from './slow-grains';
import type { OnMaster } from './upstream/on-master';
import type { SiteSource, Upstream } from './upstream/upstream';

export interface MinionSetup {
  readonly config: LoadedConfig<MinionSettings>;
  /** Reads the config files again, for the grains that they hold. */
  readonly reloadConfig: () => LoadedConfig<MinionSettings>;
  readonly log: Logger;
  /** The script that transform processes run. */
  readonly transformProgram: string;
  readonly onMaster?: OnMaster;
}

/** What one host knows of itself, for a daemon and for `salt-call` alike: its settings, grains and pillar. */
export class Minion {
  readonly settings: MinionSettings;
  readonly log: Logger;
  pillar: Dict = dict();
  readonly #setup: MinionSetup;
  readonly #siteGrains: SiteGrainSource;
  readonly #hostGrains: HostGrainSource;
  /** Whether a slow grain has been looked up since the grains were last announced. */
  hasLookedUpGrains = false;
  #configuredGrains: Dict = dict();
  #grains: Dict = dict();
  #grainsFileStamp = '';
  #latest: { readonly master: MasterAddress; readonly channel: Channel } | undefined;

  constructor(
    setup: MinionSetup,
    readonly upstream: Upstream,
  ) {
    this.#setup = setup;
    this.settings = setup.config.settings;
    this.log = upstream.secrets.guard(setup.log);
    this.#hostGrains = new HostGrainSource(this.log);
    this.#siteGrains = new SiteGrainSource(this.settings, this.log);
  }

  get transformProgram(): string {
    return this.#setup.transformProgram;
  }

  get facts(): MinionFacts & { readonly lookUp: GrainLookUp } {
    const opts = new Map(this.#setup.config.opts).set(SLOW_GRAINS, this.#slowGrains);
    if (this.#latest) opts.set('master', this.#latest.master.host).set('master_port', this.#latest.master.port);
    return { id: this.settings.id, grains: this.#grains, opts, lookUp: (names) => this.lookUp(names) };
  }

  /** The master that it is connected to, if any. */
  get master(): MasterAddress | undefined {
    return this.#latest?.channel.isOpen ? this.#latest.master : undefined;
  }

  get hasGrainsFileChanged(): boolean {
    return this.#stampOfGrainsFile() !== this.#grainsFileStamp;
  }

  /** Why some files of the site's `_grains/` gave none. */
  get grainFaults(): string[] {
    return this.#siteGrains.faults;
  }

  /** From now on the `master` grain and setting name this one. */
  moveTo(master: MasterAddress, channel: Channel): void {
    this.#latest = { master, channel };
    this.#grains = this.#grainsWith(this.#siteGrains.grains);
  }

  /** Reads the host's grains and the configured ones. */
  async readGrains({ looksUpAgain = false } = {}): Promise<void> {
    const stamp = this.#stampOfGrainsFile();
    const configured = (this.#grains.size === 0 ? this.#setup.config : this.#setup.reloadConfig()).settings.grains;
    const { id, opts } = this.facts;
    this.#hostGrains.renew(await readHostGrains({ id, opts }), looksUpAgain);
    this.#configuredGrains = configured;
    this.#grainsFileStamp = stamp;
    this.#grains = this.#grainsWith(this.#siteGrains.grains);
  }

  /** Runs the site's `_grains/`, unless they have run since they were last edited. Says whether the grains changed. */
  async adoptSiteGrains(site: SiteSource, signal: AbortSignal): Promise<boolean> {
    const reading = this.#siteGrains.read(
      site,
      () => ({ ...this.facts, grains: this.#copyForJob(this.#grainsWith(dict())) }),
      signal,
    );
    if (!reading) return false;
    await reading;
    const before = this.#grains;
    this.#grains = this.#grainsWith(this.#siteGrains.grains);
    return !equals(before, this.#grains);
  }

  /** Looks up those of `names` that are slow grains, and gives all the grains that are no longer in doubt. */
  lookUp(names: readonly string[]): Dict {
    const due = this.#slowGrains.filter((name) => names.includes(name));
    if (due.length > 0) {
      this.#hostGrains.lookUp(due);
      this.#grains = this.#grainsWith(this.#siteGrains.grains);
      this.hasLookedUpGrains = true;
    }
    const settled = new Map(this.#grains);
    for (const name of this.#slowGrains) settled.delete(name);
    return settled;
  }

  /** A job works on its own copy, since templates change it in place. */
  grainsForJob(): Dict {
    return this.#copyForJob(this.#grains);
  }

  /** Makes the grains known upstream, and takes the pillar that follows from them. */
  async announce(signal: AbortSignal): Promise<void> {
    this.hasLookedUpGrains = false;
    this.pillar = await this.upstream.announce(this.facts, signal);
  }

  async refresh(signal: AbortSignal, options?: { looksUpAgain: boolean }): Promise<void> {
    await this.readGrains(options);
    this.#siteGrains.expire();
    await this.adoptSiteGrains(await this.upstream.site(signal), signal);
    await this.announce(signal);
  }

  /** A grain that the site or the config sets is never looked up. */
  get #slowGrains(): string[] {
    const ofSite = this.#siteGrains.grains;
    return this.#hostGrains.pending.filter((name) => !ofSite.has(name) && !this.#configuredGrains.has(name));
  }

  #copyForJob(grains: Dict): Dict {
    return grainsForJob(grains, this.#slowGrains, (names) => this.lookUp(names));
  }

  #grainsWith(ofSite: Dict): Dict {
    const ofLink = dict(this.#latest ? { master: this.#latest.master.host } : {});
    return new Map([
      ...this.#hostGrains.grains,
      ...ofLink,
      ...ofSite,
      ...this.#configuredGrains,
      ['id', this.settings.id],
    ]);
  }

  #stampOfGrainsFile(): string {
    const stat = fs.statSync(path.join(this.settings.config_dir, 'grains'), { throwIfNoEntry: false, bigint: true });
    return stat ? [stat.ino, stat.size, stat.ctimeNs].join() : '';
  }
}
