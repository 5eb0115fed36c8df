import { nextJid, type Awaitable } from '@brine/core';
import type { MasterRecord } from '@brine/store';
import type { Channel, Notice, Request } from '@brine/transport';

/** The masters that share this one's store, as the rest of it sees them. */
export interface Cluster {
  /** The master that has had its seat longest does what only one may. */
  readonly isEldest: boolean;
  /** The time by the clock that all of them go by. */
  now(): number;
  /** Later than `latest`, and one that no other master gives. */
  jidAfter(latest: string | undefined): string;
  /** Takes in what the others have stored until now. It never fails: without the store, what is known must do. */
  catchUp(): Awaitable<void>;
  /** Throws while this master is cut off from the others, whose minions and jobs then only seem to be gone. */
  assertSeated(): void;
  /** The others, with those that have lately gone. */
  others(): Peer[];
  /** The way to the other master that a minion's daemon is connected to. */
  peerHolding(minion: string): Channel | undefined;
  /** The answers of those that answer in time. `busyMs` is how long the work itself may take. */
  askAll<Body, Reply>(message: Request<Body, Reply>, body: NoInfer<Body>, busyMs?: number): Promise<Reply[]>;
  tellAll<Body>(message: Notice<Body>, body: NoInfer<Body>): void;
}

export interface Peer extends MasterRecord {
  readonly channel: Channel | undefined;
}

/** The cluster of a master that has its store to itself. */
export const ALONE: Cluster = {
  isEldest: true,
  now: () => Date.now(),
  jidAfter: (latest) => nextJid(latest),
  catchUp: () => undefined,
  assertSeated: () => undefined,
  others: () => [],
  peerHolding: () => undefined,
  askAll: () => Promise.resolve([]),
  tellAll: () => undefined,
};
