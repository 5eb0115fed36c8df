import { describeError, type Ending, type Logger } from '@brine/core';
import { ConnectionLostError, fromMinion, type Channel } from '@brine/transport';
import type { Journal } from './journal';

/** Takes endings from the journal to the master. One that the master does not confirm stays for the next round. */
export class Courier {
  readonly #journal: Journal;
  readonly #log: Logger;
  readonly #underWay = new Set<string>();

  constructor(journal: Journal, log: Logger) {
    this.#journal = journal;
    this.#log = log;
  }

  /** One at a time: a backlog sent at once could overflow the link, and would do so again on every new one. */
  async deliverAll(channel: Channel | undefined): Promise<void> {
    for (const jid of this.#journal.jids) await this.deliver(jid, channel);
  }

  /** `atHand` is the ending that the journal holds, which then need not be decoded. */
  async deliver(jid: string, channel: Channel | undefined, atHand?: Ending): Promise<void> {
    if (!channel?.isOpen || this.#underWay.has(jid) || !this.#journal.holds(jid)) return;
    const ending = atHand ?? this.#journal.endingOf(jid);
    if (!ending) return;
    this.#underWay.add(jid);
    try {
      // Many large returns at once would overflow the link.
      while (channel.isCongested) await channel.drained();
      const started = this.#journal.untoldStartOf(jid);
      if (started) await channel.request(fromMinion.endOwn, { name: jid, started, ending });
      else await channel.request(fromMinion.end, { jid, ending });
      this.#journal.confirm(jid);
    } catch (error) {
      if (error instanceof ConnectionLostError) return;
      this.#log.warn(`the master has not stored the return of ${jid}, which is kept: ${describeError(error)}`);
    } finally {
      this.#underWay.delete(jid);
    }
  }
}
