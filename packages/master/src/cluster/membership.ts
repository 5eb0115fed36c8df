import { setTimeout as sleep } from 'node:timers/promises';
import { arrivesWithin, BrineError, describeError, nextJid, within, type Logger } from '@brine/core';
import { MOST_MASTERS, type FleetChanges, type Hint, type MasterCard, type MasterRecord } from '@brine/store';
import { LONGEST_ABSENCE_MS, StoreAwayError, type Seat, type SharedStore } from '@brine/store';
import type { Channel, Notice, Request } from '@brine/transport';
import type { Cluster, Peer } from './cluster';
import { oneAtATime } from './one-at-a-time';
import { PostRoom } from './post-room';

const LOOK_EVERY_MS = 1000;
const RETRY_MS = 250;
/** How long the others get to take their seats again, after a fault of the database that they have shared. */
const REGROUP_MS = 1000;
/** After how long without a seat the minions are first told, and then again. Each then tries the other masters. */
const CUT_OFF_MS = { first: 3000, again: 30_000 };
/** A command waits no longer than this for a database, or another master, that hangs. */
const PATIENCE_MS = 3000;

export interface MembershipParts {
  readonly store: SharedStore;
  readonly card: MasterCard;
  readonly sealingKey: Uint8Array;
  /** The master that a minion's daemon is connected to, as far as this one knows. */
  readonly masterOf: (minion: string) => string | undefined;
  readonly log: Logger;
}

/** What the rest of the master does as a member. */
export interface Duties {
  meet(peer: Channel): void;
  take(changes: FleetChanges): void;
  /** Called before it takes in the whole fleet, when it has been away too long to be told what has gone. */
  forgetFleet(): void;
  /** Called each second while it has a seat. It does what a lost hint or message would have set off. */
  keepUp(seat: Seat): Promise<void>;
  /** Called now and then while it has none. */
  warnMinions(): void;
}

interface Term {
  readonly seat: Seat;
  readonly post: PostRoom;
  readonly ending: AbortController;
  /** Of the latest change that it has taken in. */
  serial: number;
}

/** Keeps a master in its cluster, across any number of seats. Each new seat begins by reading all that has changed. */
export class Membership implements Cluster {
  readonly #parts: MembershipParts;
  readonly #closing = new AbortController();
  readonly #look = oneAtATime(() => this.#lookNow());
  #duties: Duties | undefined;
  #term: Term | undefined;
  #serving: Promise<void> | undefined;
  #absence = 'it is starting';
  #others: MasterRecord[] = [];
  #regrouped = Promise.resolve();
  /** By the database's clock, which also runs while this host is suspended. */
  #caughtUpAt = Infinity;
  #slot = 0;
  #clockOffset = Date.now() - performance.now();

  constructor(parts: MembershipParts) {
    this.#parts = parts;
  }

  /** Resolves once the master has its first seat and knows the fleet. */
  async start(duties: Duties): Promise<void> {
    this.#duties = duties;
    this.#serving = this.#serve(await this.#sitDown());
  }

  async close(): Promise<void> {
    this.#closing.abort();
    if (this.#term) this.#end(this.#term, 'the master is stopping');
    await this.#serving;
  }

  get isEldest(): boolean {
    const own = this.#term?.seat.number;
    return own !== undefined && this.#others.every(({ seat }) => seat === undefined || seat > own);
  }

  assertSeated(): void {
    if (!this.#term) throw new StoreAwayError(this.#absence);
  }

  now(): number {
    return Math.round(performance.now() + this.#clockOffset);
  }

  /** Its last two digits are the slot of this master's seat. */
  jidAfter(latest: string | undefined): string {
    const [earliest, slots] = [BigInt(nextJid(latest, this.now())), BigInt(MOST_MASTERS)];
    return String(earliest + ((BigInt(this.#slot) + slots - (earliest % slots)) % slots));
  }

  async catchUp(): Promise<void> {
    await arrivesWithin(PATIENCE_MS, this.#regrouped.then(this.#look));
  }

  others(): Peer[] {
    return this.#others.map((master) => ({ ...master, channel: this.#term?.post.channelTo(master.seat) }));
  }

  peer(master: string | undefined): Channel | undefined {
    return this.#term?.post.channelTo(this.#others.find(({ id }) => id === master)?.seat);
  }

  peerHolding(minion: string): Channel | undefined {
    return this.peer(this.#parts.masterOf(minion));
  }

  async askAll<Body, Reply>(message: Request<Body, Reply>, body: NoInfer<Body>, busyMs = 0): Promise<Reply[]> {
    const late = () => new BrineError('it did not answer in time');
    const answers = this.others().map(async ({ name, channel }) => {
      try {
        return channel ? [await within(PATIENCE_MS + busyMs, channel.request(message, body), late)] : [];
      } catch (error) {
        this.#parts.log.warn(`'${message.name}' failed on the master ${name}: ${describeError(error)}`);
        return [];
      }
    });
    return (await Promise.all(answers)).flat();
  }

  tellAll<Body>(message: Notice<Body>, body: NoInfer<Body>): void {
    for (const { channel } of this.others()) channel?.notify(message, body);
  }

  async #serve(first: Term): Promise<void> {
    const { log } = this.#parts;
    for (let term: Term | undefined = first; term; term = await this.#sitDownAgain()) {
      if (term !== first) log.warn('the master is back in its cluster, and takes new jobs');
      await this.#keepUpDuring(term);
      await term.seat.leave();
      if (!this.#closing.signal.aborted) log.error(`${this.#absence}; it refuses new jobs until it is back`);
    }
  }

  async #keepUpDuring(term: Term): Promise<void> {
    const { signal } = term.ending;
    // A duty may wait long for the store, and the signs of life must go on meanwhile.
    const keepUp = oneAtATime(async () => (signal.aborted ? undefined : this.#duties?.keepUp(term.seat)));
    while (await sleep(LOOK_EVERY_MS, true, { signal }).catch(() => false)) {
      void this.#look();
      void term.post.collect();
      keepUp().catch((error: unknown) => this.#end(term, describeError(error)));
    }
  }

  async #sitDownAgain(): Promise<Term | undefined> {
    const { signal } = this.#closing;
    const warn = (): void => {
      this.#duties?.warnMinions();
      warning = setTimeout(warn, CUT_OFF_MS.again);
    };
    let warning = setTimeout(warn, CUT_OFF_MS.first);
    let term: Term | undefined;
    while (!term && (await sleep(RETRY_MS, true, { signal }).catch(() => false))) {
      try {
        term = await this.#sitDown();
      } catch (error) {
        this.#noteAbsence(describeError(error));
      }
    }
    clearTimeout(warning);
    return term;
  }

  async #sitDown(): Promise<Term> {
    const { store, card, sealingKey, log } = this.#parts;
    const seat = await store.takeSeat(card, (hint) => this.#heed(hint));
    if (seat.takenAt - this.#caughtUpAt > LONGEST_ABSENCE_MS) this.#duties?.forgetFleet();
    const end = (reason: string): void => this.#end(term, reason);
    const onOpen = (peer: Channel): void => this.#duties?.meet(peer);
    const post = new PostRoom({ seat, sealingKey, onOpen, lookForSeats: this.#look, onFault: end, log });
    const term: Term = { seat, post, ending: new AbortController(), serial: 0 };
    [this.#term, this.#slot] = [term, seat.slot];
    if (this.#others.some((other) => other.seat !== undefined)) this.#regrouped = sleep(REGROUP_MS);
    void seat.ended.then(end);
    if (this.#closing.signal.aborted) end('the master is stopping');
    await this.#look();
    if (this.#term === term) return term;
    await seat.leave();
    throw term.ending.signal.reason;
  }

  #heed(hint: Hint): void {
    void (hint === 'letters' ? this.#term?.post.collect() : this.#look());
  }

  async #lookNow(): Promise<void> {
    const term = this.#term;
    if (!term) return;
    try {
      await Promise.all([this.#readMasters(term), this.#readChanges(term)]);
      if (this.#term === term) this.#caughtUpAt = this.now();
    } catch (error) {
      this.#end(term, describeError(error));
    }
  }

  async #readMasters(term: Term): Promise<void> {
    const { now, masters } = await term.seat.look();
    if (this.#term !== term) return;
    this.#clockOffset = now - performance.now();
    this.#others = masters.filter(({ id }) => id !== this.#parts.store.masterId);
    term.post.keepTo(this.#others.flatMap(({ seat }) => seat ?? []));
  }

  async #readChanges(term: Term): Promise<void> {
    for (let isComplete = false; !isComplete;) {
      const changes = await this.#parts.store.changesAfter(term.serial);
      if (this.#term !== term) return;
      this.#duties?.take(changes);
      [term.serial, isComplete] = [changes.serial, changes.isComplete];
    }
  }

  #end(term: Term, reason: string): void {
    if (this.#term !== term) return;
    this.#term = undefined;
    this.#noteAbsence(reason);
    term.post.keepTo([]);
    term.ending.abort(new BrineError(reason));
  }

  #noteAbsence(reason: string): void {
    this.#absence = `the master is cut off from its cluster: ${reason}`;
  }
}
