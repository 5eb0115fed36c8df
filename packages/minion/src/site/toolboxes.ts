import type { Toolbox } from '../context';
import type { Minion } from '../minion';
import type { SiteSource } from '../upstream/upstream';
import { digestOf, placeAll, sourceFor } from './files';

const MOST_KEPT = 8;

/** Gives each job the toolbox of its environment. A site's modules are loaded once for each edit. */
export class Toolboxes {
  readonly #loaded = new Map<string, Promise<Toolbox>>();

  constructor(
    private readonly builtIn: Toolbox,
    private readonly minion: Minion,
  ) {}

  async for(site: SiteSource, saltenv: string | undefined): Promise<Toolbox> {
    const { settings } = this.minion;
    const source = sourceFor(site, saltenv ?? settings.saltenv);
    if (source.environments.length === 0) return this.builtIn;
    // Files that could not be fetched for this job may be for the next.
    if (!(await placeAll(source, settings.cachedir))) return this.#load(source);

    const digest = digestOf(source);
    const toolbox = this.#loaded.get(digest) ?? this.#load(source);
    if (this.#loaded.size >= MOST_KEPT) this.#loaded.clear();
    this.#loaded.set(digest, toolbox);
    return toolbox;
  }

  async #load(source: SiteSource): Promise<Toolbox> {
    const { withSiteModules } = await import('./modules');
    const toolbox = await withSiteModules(this.builtIn, source, this.minion.settings.cachedir);
    for (const fault of toolbox.siteFaults) this.minion.log.warn(fault);
    return toolbox;
  }
}
