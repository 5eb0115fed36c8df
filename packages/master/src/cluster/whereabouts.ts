import { BrineError } from '@brine/core';
import type { OpenPart, Presence, SharedStore } from '@brine/store';
import type { Session } from '../fleet/session';

const REPLACED = 'a newer connection with the same id and key, to another master, has replaced this one';

/**
 * Which master each daemon is connected to. A connection draws its ticket before its minion lists the jobs that it
 * holds, and a minion has one connection at a time. So a list that reaches the store late, through a master that was
 * frozen, has a lower ticket than the minion's present connection, and is refused.
 */
export class Whereabouts {
  readonly #known = new Map<string, Presence>();
  readonly #tickets = new WeakMap<Session, number>();
  readonly #claimed = new Map<string, Session>();
  /** Those that the store has yet to hear of, by minion. */
  readonly #departures = new Map<string, number>();

  constructor(private readonly store: SharedStore) {}

  masterOf(minion: string): string | undefined {
    const presence = this.#known.get(minion);
    return presence?.isConnected ? presence.master : undefined;
  }

  async drawTicket(daemon: Session): Promise<number> {
    const ticket = this.#tickets.get(daemon) ?? (await this.store.newTicket());
    this.#tickets.set(daemon, ticket);
    return ticket;
  }

  /** Makes this master the holder of a daemon's open parts, and gives them. */
  async claim(daemon: Session): Promise<OpenPart[]> {
    const { id, channel } = daemon;
    const ticket = await this.drawTicket(daemon);
    // A claim that fails may have been stored.
    const open = await this.store.claimMinion(id, ticket).finally(() => {
      void channel.closed.then(() => this.#depart(id, ticket));
    });
    if (!open || (this.#known.get(id)?.ticket ?? 0) > ticket) throw new BrineError(REPLACED);
    this.#known.set(id, { minion: id, master: this.store.masterId, ticket, isConnected: true });
    this.#claimed.set(id, daemon);
    return open;
  }

  /** Says whether the minion has moved from this master to another, and if so closes what is left of its connection. */
  learn(presence: Presence): boolean {
    const { minion, master, ticket } = presence;
    if ((this.#known.get(minion)?.ticket ?? 0) > ticket) return false;
    this.#known.set(minion, presence);
    if (master === this.store.masterId) return false;
    this.#claimed.get(minion)?.channel.close(REPLACED);
    return this.#claimed.delete(minion);
  }

  /** Its key was deleted. If that has been accepted again, only a new connection tells the others where the minion is. */
  forget(minion: string): void {
    this.#known.delete(minion);
    this.#claimed.get(minion)?.channel.close(`the key of ${minion} was deleted, and accepted again`);
    this.#claimed.delete(minion);
  }

  keepUp(): void {
    for (const [minion, ticket] of [...this.#departures]) this.#depart(minion, ticket);
  }

  #depart(minion: string, ticket: number): void {
    if (this.#departures.get(minion) === ticket) this.#departures.delete(minion);
    this.store.noteDeparture(minion, ticket).catch(() => {
      this.#departures.set(minion, Math.max(ticket, this.#departures.get(minion) ?? 0));
    });
  }
}
