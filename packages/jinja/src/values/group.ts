import { Tuple, type Value } from '@brine/core';

/** What `groupby` gives: a pair whose halves also have names. */
export class Group extends Tuple {
  attribute(name: string): Value | undefined {
    return this[['grouper', 'list'].indexOf(name)];
  }
}
