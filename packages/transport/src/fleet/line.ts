import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, errorCode, type Logger } from '@brine/core';
import { Channel, type Wire } from '../channel/channel';
import { KIB, MAX_MESSAGE_BYTES, MIB } from '../channel/message';

/** The first byte of a fragment. A pulse is a sign of life and no part of any frame. */
const [LAST, MORE, PULSE] = [0, 1, 2];

const PAYLOAD_BYTES = 128 * KIB;
export const FRAGMENT_BYTES = 1 + PAYLOAD_BYTES;

const MOST_UNSENT_BYTES = MAX_MESSAGE_BYTES + 32 * MIB;
const LONGEST_RETRY_MS = 100;
const MISSED_PULSES = 3;

export interface LineEnds {
  /** Rejects with EAGAIN while the peer's queue is full. */
  readonly send: (fragment: Buffer) => Promise<void>;
  readonly close: () => void;
}

/**
 * A channel over one ZeroMQ connection. ZeroMQ bounds its queues by counting messages, so frames travel in small
 * fragments: that bounds the bytes too, and a frame that is too large is refused before it is held.
 */
export class Line {
  readonly channel: Channel;
  readonly #ends: LineEnds;
  #unsent: Buffer[] = [];
  #unsentBytes = 0;
  #flushing: Promise<void> | undefined;
  #received: Buffer[] = [];
  #missedPulses = 0;

  constructor(ends: LineEnds, log: Logger) {
    this.#ends = ends;
    const wire: Wire = {
      send: (frame) => this.#sendFrame(frame),
      close: ends.close,
      unsentBytes: () => this.#unsentBytes,
      drained: async () => this.#flushing,
    };
    this.channel = new Channel(wire, log);
  }

  static isPulse(fragment: Buffer): boolean {
    return fragment[0] === PULSE;
  }

  receive(fragment: Buffer): void {
    this.#missedPulses = 0;
    const [kind, payload] = [fragment[0], fragment.subarray(1)];
    if (kind === PULSE) return;
    if (kind === LAST) {
      const earlier = this.#received;
      this.#received = [];
      this.channel.receive(earlier.length === 0 ? payload : Buffer.concat([...earlier, payload]));
    } else if (kind !== MORE || payload.length !== PAYLOAD_BYTES) this.channel.refuse('it is no fragment of a message');
    else if (this.#received.push(payload) * PAYLOAD_BYTES > this.channel.mostBytesExpected) {
      this.#received = [];
      this.channel.refuse('it is larger than any that this connection may send now');
    }
  }

  /** Called at a steady pace. Counting calls, not time, means that a side that was itself paused drops nobody. */
  pulse(): void {
    if (++this.#missedPulses > MISSED_PULSES) this.channel.close('the link went silent');
    else if (!this.#flushing) this.#enqueue(Buffer.of(PULSE));
  }

  #sendFrame(frame: Buffer): void {
    if (this.#unsentBytes + frame.length > MOST_UNSENT_BYTES) {
      this.channel.lose('it does not read what it is sent');
      return;
    }
    for (let start = 0; start < frame.length; start += PAYLOAD_BYTES) {
      const end = start + PAYLOAD_BYTES;
      this.#enqueue(Buffer.concat([Buffer.of(end < frame.length ? MORE : LAST), frame.subarray(start, end)]));
    }
  }

  #enqueue(fragment: Buffer): void {
    this.#unsent.push(fragment);
    this.#unsentBytes += fragment.length;
    this.#flushing ??= this.#flush();
  }

  async #flush(): Promise<void> {
    try {
      while (this.#unsent.length > 0) {
        for (const fragment of this.#unsent.splice(0)) {
          await this.#sendWhenThereIsRoom(fragment);
          this.#unsentBytes -= fragment.length;
        }
      }
    } catch (error) {
      this.#unsent = [];
      this.channel.lose(describeError(error));
    }
    this.#flushing = undefined;
  }

  /** A ROUTER cannot say when one peer has room again. */
  async #sendWhenThereIsRoom(fragment: Buffer): Promise<void> {
    for (let waitMs = 1; ; waitMs = Math.min(waitMs * 2, LONGEST_RETRY_MS)) {
      try {
        await this.#ends.send(fragment);
        return;
      } catch (error) {
        if (errorCode(error) !== 'EAGAIN' || !this.channel.isOpen) throw error;
      }
      await sleep(waitMs);
    }
  }
}
