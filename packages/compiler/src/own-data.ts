import type { TreeSettings } from '@brine/config';
import { deepCopy, isDict, isList, WatchedDict, type Dict, type MinionFacts } from '@brine/core';
import { optsWithin } from './steering';

/** A template's own copy of the grains and settings. Making one costs more than a small render, so it is passed on while it can be. */
export class OwnData {
  readonly grains: Dict;
  readonly opts: Dict;
  /** Set once it was changed, or gave out a list or mapping that can be. */
  mayHaveChanged = false;

  constructor(facts: MinionFacts, settings: TreeSettings) {
    this.grains = this.#watched(deepCopy(facts.grains));
    this.opts = this.#watched(optsWithin(settings, facts.opts, { id: facts.id }));
  }

  #watched(entries: Dict): Dict {
    const doubt = (): void => void (this.mayHaveChanged = true);
    const onKey = (key: string): void => {
      const value = entries.get(key) ?? null;
      if (isDict(value) || isList(value)) doubt();
    };
    return new WatchedDict(entries, { onKey, onWhole: doubt, onChange: doubt });
  }
}
