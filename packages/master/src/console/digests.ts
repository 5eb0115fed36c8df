import type { MinionNews } from '@brine/output';
import { Shelf } from './shelf';

/** All that the console's lists need of one return. */
export interface Digest extends MinionNews {
  readonly hasPlan: boolean;
}

/**
 * What is known of the returns that were lately looked at, so that a view which asks again decodes only what is new. It
 * is shared by all users, so ask it only for a part that the caller's view of the store has listed.
 */
export class Digests {
  readonly whole = new Shelf<Digest>();
  /** A page of the history needs no more than this of each return, but has thirty jobs. */
  readonly outcomes = new Shelf<Digest['outcome']>();
}
