import fs from 'node:fs';
import path from 'node:path';
import type { LoadedConfig, MinionSettings } from '@brine/config';
import { dict, type Dict, type Logger, type MinionFacts } from '@brine/core';
import { readHostGrains } from '@brine/modules';
import type { Upstream } from './upstream/upstream';

export interface MinionSetup {
  readonly config: LoadedConfig<MinionSettings>;
  /** Reads the config files again, for the grains that they hold. */
  readonly reloadConfig: () => LoadedConfig<MinionSettings>;
  readonly log: Logger;
}

/** What one host knows of itself, for a daemon and for `salt-call` alike: its settings, grains and pillar. */
export class Minion {
  readonly settings: MinionSettings;
  readonly log: Logger;
  pillar: Dict = dict();
  readonly #setup: MinionSetup;
  #grains: Dict = dict();
  #grainsFileStamp = '';

  constructor(
    setup: MinionSetup,
    readonly upstream: Upstream,
  ) {
    this.#setup = setup;
    this.settings = setup.config.settings;
    this.log = setup.log;
  }

  get facts(): MinionFacts {
    return { id: this.settings.id, grains: this.#grains, opts: this.#setup.config.opts };
  }

  get hasGrainsFileChanged(): boolean {
    return this.#stampOfGrainsFile() !== this.#grainsFileStamp;
  }

  /** Reads the host's grains and lays the configured ones over them. */
  async readGrains(): Promise<void> {
    const stamp = this.#stampOfGrainsFile();
    const configured = (this.#grains.size === 0 ? this.#setup.config : this.#setup.reloadConfig()).settings.grains;
    const { id, opts } = this.facts;
    this.#grains = new Map([...(await readHostGrains({ id, opts })), ...configured, ['id', id]]);
    this.#grainsFileStamp = stamp;
  }

  /** Makes the grains known upstream, and takes the pillar that follows from them. */
  async announce(signal: AbortSignal): Promise<void> {
    this.pillar = await this.upstream.announce(this.facts, signal);
  }

  async refresh(signal: AbortSignal): Promise<void> {
    await this.readGrains();
    await this.announce(signal);
  }

  #stampOfGrainsFile(): string {
    const stat = fs.statSync(path.join(this.settings.config_dir, 'grains'), { throwIfNoEntry: false, bigint: true });
    return stat ? [stat.ino, stat.size, stat.ctimeNs].join() : '';
  }
}
