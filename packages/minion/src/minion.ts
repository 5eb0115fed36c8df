import fs from 'node:fs';
import path from 'node:path';
import type { LoadedConfig, MinionSettings } from '@brine/config';
import { dict, equals, type Dict, type Logger, type MinionFacts } from '@brine/core';
import { readHostGrains } from '@brine/modules';
import { SiteGrainSource } from './site/grain-source';
import type { SiteSource, Upstream } from './upstream/upstream';

export interface MinionSetup {
  readonly config: LoadedConfig<MinionSettings>;
  /** Reads the config files again, for the grains that they hold. */
  readonly reloadConfig: () => LoadedConfig<MinionSettings>;
  readonly log: Logger;
  /** The script that transform processes run. */
  readonly transformProgram: string;
}

/** What one host knows of itself, for a daemon and for `salt-call` alike: its settings, grains and pillar. */
export class Minion {
  readonly settings: MinionSettings;
  readonly log: Logger;
  pillar: Dict = dict();
  readonly #setup: MinionSetup;
  readonly #siteGrains: SiteGrainSource;
  #hostGrains: Dict = dict();
  #configuredGrains: Dict = dict();
  #grains: Dict = dict();
  #grainsFileStamp = '';

  constructor(
    setup: MinionSetup,
    readonly upstream: Upstream,
  ) {
    this.#setup = setup;
    this.settings = setup.config.settings;
    this.log = setup.log;
    this.#siteGrains = new SiteGrainSource(this.settings, this.log);
  }

  get transformProgram(): string {
    return this.#setup.transformProgram;
  }

  get facts(): MinionFacts {
    return { id: this.settings.id, grains: this.#grains, opts: this.#setup.config.opts };
  }

  get hasGrainsFileChanged(): boolean {
    return this.#stampOfGrainsFile() !== this.#grainsFileStamp;
  }

  /** Why some files of the site's `_grains/` gave none. */
  get grainFaults(): string[] {
    return this.#siteGrains.faults;
  }

  /** Reads the host's grains and the configured ones. */
  async readGrains(): Promise<void> {
    const stamp = this.#stampOfGrainsFile();
    const configured = (this.#grains.size === 0 ? this.#setup.config : this.#setup.reloadConfig()).settings.grains;
    const { id, opts } = this.facts;
    this.#hostGrains = await readHostGrains({ id, opts });
    this.#configuredGrains = configured;
    this.#grainsFileStamp = stamp;
    this.#grains = this.#grainsWith(this.#siteGrains.grains);
  }

  /** Runs the site's `_grains/`, unless they have run since they were last edited. Says whether the grains changed. */
  async adoptSiteGrains(site: SiteSource, signal: AbortSignal): Promise<boolean> {
    const reading = this.#siteGrains.read(site, () => ({ ...this.facts, grains: this.#grainsWith(dict()) }), signal);
    if (!reading) return false;
    await reading;
    const before = this.#grains;
    this.#grains = this.#grainsWith(this.#siteGrains.grains);
    return !equals(before, this.#grains);
  }

  /** Makes the grains known upstream, and takes the pillar that follows from them. */
  async announce(signal: AbortSignal): Promise<void> {
    this.pillar = await this.upstream.announce(this.facts, signal);
  }

  async refresh(signal: AbortSignal): Promise<void> {
    await this.readGrains();
    this.#siteGrains.expire();
    await this.adoptSiteGrains(await this.upstream.site(signal), signal);
    await this.announce(signal);
  }

  #grainsWith(ofSite: Dict): Dict {
    return new Map([...this.#hostGrains, ...ofSite, ...this.#configuredGrains, ['id', this.settings.id]]);
  }

  #stampOfGrainsFile(): string {
    const stat = fs.statSync(path.join(this.settings.config_dir, 'grains'), { throwIfNoEntry: false, bigint: true });
    return stat ? [stat.ino, stat.size, stat.ctimeNs].join() : '';
  }
}
