import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BrineError, str, type Value } from '@brine/core';
import { Observations, type HostContext } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { Memo } from '../host/memo';
import { targetAt } from '../host/paths';
import { Apt } from './apt';
import { Dnf } from './dnf';
import type { Inventory, Step } from './inventory';
import { selectionOf, type Offer, type PackageManager, type Request } from './manager';
import { usualManagerOptions, type ManagerOptions } from './parameters';

class Inventories extends Memo<Inventory> {}
class Refreshes extends Memo<Value> {}
class Upgrades extends Memo<Map<string, string>> {}
class ProvidedOffers extends Memo<Map<string, Offer>> {}
class Simulations extends Memo<Step[]> {}

export function managerFor(context: HostContext, options = usualManagerOptions()): PackageManager {
  const family = str(context.grains.get('os_family') ?? '');
  if (family === 'Debian') return new Apt(context, options);
  if (family === 'RedHat') return new Dnf(context, options);
  throw new BrineError(`packages are managed with apt, dnf or yum, and the ${family} family uses none of them`);
}

/** A host's packages. What it asks, it asks for all of them, and not again until the host may have changed. */
export class Packages {
  readonly manager: PackageManager;
  readonly observations: Observations;

  constructor(
    readonly context: AnyContext,
    readonly options: ManagerOptions = usualManagerOptions(),
  ) {
    this.manager = managerFor(context, options);
    this.observations = context.observations ?? new Observations();
  }

  inventory(): Promise<Inventory> {
    return this.observations.of(Inventories).once(null, () => this.manager.inventory());
  }

  /**
   * Refreshes the index once a run, and again when the repositories' settings have changed, whichever state changed
   * them. With `refresh: True`, any change to the host is reason enough.
   */
  async refresh(): Promise<void> {
    const { refresh, cache_valid_time } = this.options;
    if (refresh === false) return;
    const question = [this.observations.of(Settings).stampOf(this.manager.settings), cache_valid_time];
    const now = (): Promise<Value> => this.observations.of(Refreshes).once(question, () => this.manager.refresh());
    const { settled } = this.observations.lasting(RunRefreshes);
    const key = JSON.stringify(question);
    if (refresh || !settled.has(key)) await now();
    settled.add(key);
  }

  /** For a state that has just changed the repositories' settings. */
  refreshAfterChange(): Promise<void> {
    this.observations.forget();
    return this.refresh();
  }

  async upgrades(): Promise<Map<string, string>> {
    const inventory = await this.inventory();
    const question = [this.#view(), this.options.update_holds];
    return this.observations.of(Upgrades).once(question, () => this.manager.upgrades(inventory));
  }

  /** The installed package that a virtual name stands for. Any other name stands for itself. */
  async realName(name: string, anyProvider: boolean): Promise<string> {
    const { installed, providers } = await this.inventory();
    const provider = installed.has(name) ? undefined : providers.get(name);
    if (provider === undefined) return name;
    if (anyProvider) return provider;
    await this.refresh();
    const names = [...providers.keys()].filter((each) => /^\w[\w.+-]*$/.test(each) && !installed.has(each));
    const offers = await this.observations.of(ProvidedOffers).once(this.#view(), () => this.manager.offers(names));
    return offers.get(name)?.candidate === undefined ? provider : name;
  }

  simulate(request: Request): Promise<Step[]> {
    const question = [this.#view(), this.options.install_recommends, this.options.force_yes, request];
    return this.observations.of(Simulations).once(question, () => this.manager.simulate(request));
  }

  /** All that decides what is on offer. */
  #view(): unknown {
    const { refresh } = this.options;
    return [selectionOf(this.options), refresh === true, this.observations.lasting(RunRefreshes).settled.size];
  }
}

/** The settings with which the index has been refreshed in this run. */
class RunRefreshes {
  readonly settled = new Set<string>();
}

class Settings {
  #stamp: string | undefined;

  /** Text that differs once any file in `folder` does. */
  stampOf(folder: string): string {
    const names = (): string[] => (targetAt(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : []);
    return (this.#stamp ??= names()
      .map((name) => `${name} ${targetAt(join(folder, name))?.ctimeMs ?? ''}`)
      .join('\n'));
  }
}
