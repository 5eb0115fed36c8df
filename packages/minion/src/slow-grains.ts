import { deepCopy, dict, equals, str, unwatched, watchingSlow, type Dict, type Logger } from '@brine/core';
import { lookUpGrain, type HostGrains, type SlowGrain } from '@brine/modules';

/** A host's own grains, of which the slow ones are looked up when first asked for, and then kept. */
export class HostGrainSource {
  #host: HostGrains = { grains: dict(), slow: [] };
  readonly #found = dict();

  constructor(private readonly log: Logger) {}

  get grains(): Dict {
    return new Map([...this.#host.grains, ...this.#found]);
  }

  get pending(): SlowGrain[] {
    return this.#host.slow.filter((name) => !this.#found.has(name));
  }

  /** Takes a new reading. What was looked up before is looked up again if the host has another name or address. */
  renew(host: HostGrains, isForced: boolean): void {
    const hasMoved = ['nodename', 'ipv4'].some(
      (name) => !equals(host.grains.get(name) ?? null, this.#host.grains.get(name) ?? null),
    );
    const asked = [...this.#found.keys()].map(str);
    this.#host = host;
    for (const name of asked)
      if (isForced || hasMoved || !host.slow.some((each) => each === name)) this.#found.delete(name);
    this.lookUp(asked);
  }

  lookUp(names: readonly string[]): void {
    const { grains } = this.#host;
    for (const name of this.pending) {
      if (!names.includes(name) || this.#found.has(name)) continue;
      const { found, covers } = lookUpGrain(name, str(grains.get('nodename') ?? ''));
      if (!found) this.log.warn(`the grain ${name} could not be looked up, so it is only what /etc/hosts suggests`);
      for (const each of this.pending)
        if (covers.includes(each)) this.#found.set(each, (found ?? grains).get(each) ?? null);
    }
  }
}

/** A job's own copy of `grains`, in which each of the `slow` ones is looked up just before it is first read. */
export function grainsForJob(grains: Dict, slow: readonly string[], lookUp: (names: readonly string[]) => Dict): Dict {
  const copy = watchingSlow(deepCopy(grains), slow, (names) => {
    const current = unwatched(copy);
    // The job may have set the grain itself.
    const untouched = names.filter((name) => equals(current.get(name) ?? null, grains.get(name) ?? null));
    const found = lookUp(untouched);
    for (const name of untouched) copy.set(name, deepCopy(found.get(name) ?? null));
  });
  return copy;
}
