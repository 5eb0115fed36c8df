import type { MinionSettings } from '@brine/config';
import type { Dict, Logger, MinionFacts } from '@brine/core';
import type { SiteSource } from '../upstream/upstream';
import { digestOf, placeAll, sourceFor } from './files';
import type { GrainsReading } from './grains';

/** The grains of a site's `_grains/`, kept until a file is edited or a refresh asks for them again. */
export class SiteGrainSource {
  #readings: readonly GrainsReading[] = [];
  #digest: string | undefined;
  #underWay: Promise<void> | undefined;

  constructor(
    private readonly settings: MinionSettings,
    private readonly log: Logger,
  ) {}

  get grains(): Dict {
    return new Map(this.#readings.flatMap(({ grains = [] }) => [...grains]));
  }

  get faults(): string[] {
    return this.#readings.flatMap(({ fault }) => fault ?? []);
  }

  expire(): void {
    this.#digest = undefined;
  }

  /** Undefined when the grains are up to date. Jobs that arrive together wait for one reading. */
  read(site: SiteSource, facts: () => MinionFacts, signal: AbortSignal): Promise<void> | undefined {
    const source = sourceFor(site, this.settings.saltenv);
    const paths = source.environments.flatMap(({ files, unreadable }) => [...files, ...unreadable]);
    if (this.#readings.length === 0 && !paths.some(({ path }) => path.startsWith('_grains'))) return this.#underWay;
    const digest = digestOf(source);
    if (digest === this.#digest) return this.#underWay;
    this.#digest = digest;
    const reading = Promise.allSettled([this.#underWay])
      .then(() => this.#read(source, facts(), signal))
      .finally(() => {
        if (this.#underWay === reading) this.#underWay = undefined;
      });
    return (this.#underWay = reading);
  }

  async #read(source: SiteSource, facts: MinionFacts, signal: AbortSignal): Promise<void> {
    const { readSiteGrains } = await import('./grains');
    const occasion = { facts, signal, cacheDir: this.settings.cachedir, earlier: this.#readings };
    const known = this.faults;
    const isPlaced = await placeAll(source, occasion.cacheDir);
    this.#readings = await readSiteGrains(source, occasion);
    for (const fault of this.faults) if (!known.includes(fault)) this.log.warn(fault);
    // These faults are not the files' own, so the next job tries again.
    if (signal.aborted || !isPlaced) this.expire();
  }
}
