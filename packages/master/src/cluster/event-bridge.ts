import { hear, type Channel, type Route } from '@brine/transport';
import { sendTrimmed } from '../event-relay';
import type { EventBus, EventSubject } from '../events';
import type { Cluster } from './cluster';
import { toPeer } from './messages';

/** Sends this master's events to the others on which someone listens. With no listener, an event still costs nothing. */
export class EventBridge {
  /** For each master that listens, the function that stops the sending. */
  readonly #stoppers = new Map<Channel, () => void>();

  constructor(
    private readonly events: EventBus,
    cluster: Cluster,
  ) {
    events.onAudience((isThere) => cluster.tellAll(toPeer.listening, isThere));
  }

  get routes(): Route<Channel>[] {
    return [
      hear(toPeer.listening, (isListening, peer) => (isListening ? this.#sendTo(peer) : this.#stopSendingTo(peer))),
      hear(toPeer.event, ({ tag, data, subject }) => this.events.repeat(tag, data, subject)),
    ];
  }

  meet(peer: Channel): void {
    if (this.events.hasAudience) peer.notify(toPeer.listening, true);
    void peer.closed.then(() => this.#stopSendingTo(peer));
  }

  #sendTo(peer: Channel): void {
    if (this.#stoppers.has(peer)) return;
    const stop = this.events.listenToOwn((tag, read, _, subject) => {
      sendTrimmed(read(), (data) => peer.notify(toPeer.event, { tag, data, subject: subject && slim(subject) }));
    });
    this.#stoppers.set(peer, stop);
  }

  #stopSendingTo(peer: Channel): void {
    this.#stoppers.get(peer)?.();
    this.#stoppers.delete(peer);
  }
}

function slim(subject: EventSubject) {
  if (subject.kind !== 'job') return subject;
  const { calls, user, notes } = subject.job;
  return { kind: subject.kind, job: { calls: [...calls], user, notes }, minions: [...subject.minions] };
}
