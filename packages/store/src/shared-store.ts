import type { Ending, KeyRecord } from '@brine/core';
import type { MinionData, OpenPart, Part, Store, StoredMineEntry } from './store';

/** What a master says of itself. */
export interface MasterCard {
  readonly name: string;
  readonly version: string;
}

export interface MasterRecord extends MasterCard {
  /** Names one run of one master. */
  readonly id: string;
  /** The number of its seat, while it has one. Later seats have higher numbers. */
  readonly seat: number | undefined;
  /** When it last gave a sign of life, by the database's clock. */
  readonly seenAt: number;
}

/** A daemon's latest connection. Of two that got as far as reporting their jobs, the later has the higher ticket. */
export interface Presence {
  readonly minion: string;
  readonly master: string;
  readonly ticket: number;
  readonly isConnected: boolean;
}

/** The present state of what has changed, by minion. An empty list or undefined means that there is none any more. */
export interface FleetChanges {
  /** Ask with this next time. */
  readonly serial: number;
  /** False if more changes wait. */
  readonly isComplete: boolean;
  /** A key that is only added as pending or denied is no change. */
  readonly keys: ReadonlyMap<string, KeyRecord[]>;
  readonly data: ReadonlyMap<string, MinionData | undefined>;
  readonly mine: ReadonlyMap<string, StoredMineEntry[]>;
  readonly presence: ReadonlyMap<string, Presence | undefined>;
}

export interface Letter {
  /** The seat that it goes to when posted, and that it came from when collected. */
  readonly seat: number;
  readonly sealed: Uint8Array;
}

/** Only a reason to look sooner. Nothing depends on one arriving. */
export type Hint = 'letters' | 'changes' | 'masters';

/**
 * A master's place in the cluster, which lasts as long as one connection to the database. It ends when any call on it
 * fails, and the database ends it when the master has been silent for a while.
 */
export interface Seat {
  readonly number: number;
  /** Below `MOST_MASTERS`, and no other seat's at the same time. */
  readonly slot: number;
  /** By the database's clock. */
  readonly takenAt: number;
  /** Resolves with the reason. */
  readonly ended: Promise<string>;
  /** Gives a sign of life. `now` is the database's time. The masters include those that have lately gone. */
  look(): Promise<{ now: number; masters: MasterRecord[] }>;
  /** While both seats last, each letter is collected once, and those of one sender in order. */
  post(letters: readonly Letter[]): Promise<void>;
  /** Some of the letters that wait, or none if none does. */
  collect(): Promise<Letter[]>;
  /**
   * Ends the running parts whose holder has had no seat for their job's `patienceMs`, or for the given
   * time if it has none. Time from before this seat began does not count, since the database may have been down.
   * Nor does time before some master's `look` found the seat gone. A part is `unsent` if its minion's latest
   * connection is to a master other than the holder: that one would have claimed it, had it been offered.
   */
  endOrphans(endings: Record<'perhapsBegun' | 'unsent', Ending>, patienceMs: number): Promise<number>;
  leave(): Promise<void>;
}

export const MOST_MASTERS = 100;
/** A master that has read no changes for longer may no longer be told of a key that was deleted. */
export const LONGEST_ABSENCE_MS = 86_400_000;

/** A small value that masters share. */
export interface Note {
  readonly version: number;
  readonly bytes: Uint8Array;
}

/**
 * A store that several masters share. Each open part has one holder, which alone may offer it or `declarePart`: the
 * master that last added, opened (`updateUnstarted`, `claimOffer`), took over or claimed it.
 */
export interface SharedStore extends Store {
  /** This master, as a holder. */
  readonly masterId: string;

  /** Records the cluster's public key if it has none, and gives the one that it has. */
  agreeOnKey(publicKey: string): Promise<string>;
  takeSeat(card: MasterCard, onHint: (hint: Hint) => void): Promise<Seat>;
  /** No change that commits later has a lower serial. From 0, it gives the whole fleet. */
  changesAfter(serial: number): Promise<FleetChanges>;

  newTicket(): Promise<number>;
  /**
   * Records a daemon as connected here, and in the same commit makes this master the holder of its open parts, other
   * than those of callers. Gives those parts, or undefined if a connection with a higher ticket has been recorded, or
   * the minion's key is not accepted.
   */
  claimMinion(minion: string, ticket: number): Promise<OpenPart[] | undefined>;
  /** Does nothing if that connection is not the one on record. */
  noteDeparture(minion: string, ticket: number): Promise<void>;

  /** Becomes the holder of those of a job's parts that are running and that `from` still holds. Gives their minions. */
  takeOver(jid: string, minions: readonly string[], from: string): Promise<string[]>;
  /** Those of the parts that have an ending. It may leave some out, to keep the answer small, but never all. */
  endedParts(jid: string, minions: readonly string[]): Promise<Part[]>;
  /** The open parts that this master holds. */
  heldParts(): Promise<OpenPart[]>;
  /** The minions that are connected here and that an offer stands for. */
  awaitedMinions(now: number): Promise<string[]>;

  note(name: string): Promise<Note | undefined>;
  /** Writes a note if it is still at `version`, which is 0 for none. It then has the next. */
  replaceNote(name: string, version: number, bytes: Uint8Array): Promise<boolean>;
  /** Those whose names begin with `prefix`. */
  noteNames(prefix: string): Promise<string[]>;
  removeNotes(names: readonly string[]): Promise<void>;
}
