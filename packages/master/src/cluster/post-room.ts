import { setImmediate as nextTurn } from 'node:timers/promises';
import { BrineError, bytesSchema, decodeAs, describeError, encode, type Logger } from '@brine/core';
import type { Letter, Seat } from '@brine/store';
import { Channel, MIB, seal, unseal } from '@brine/transport';
import * as z from 'zod/mini';
import { oneAtATime } from './one-at-a-time';

/** A letter is closed once it passes this size. */
const FULL_LETTER_BYTES = MIB;
const MOST_UNSENT_BYTES = 256 * MIB;

const framesSchema = z.array(bytesSchema);

export interface PostParts {
  readonly seat: Seat;
  /** Letters hold arguments and secrets, and only a holder of the master's key may write one. */
  readonly sealingKey: Uint8Array;
  /** Readies the channel to a seat, before anything arrives on it. */
  readonly onOpen: (channel: Channel) => void;
  /** For a letter from a master that is new. It calls `keepTo`. */
  readonly lookForSeats: () => Promise<void>;
  /** What was posted may not have arrived, so no channel can go on. */
  readonly onFault: (reason: string) => void;
  readonly log: Logger;
}

interface Correspondent {
  readonly channel: Channel;
  readonly unsent: Buffer[];
}

/** A channel to each other master, whose frames travel through the store in sealed letters. It lasts as long as one seat. */
export class PostRoom {
  readonly collect = oneAtATime(() => this.#guarded(() => this.#collectAll()));
  readonly #post = oneAtATime(() => this.#guarded(() => this.#postAll()));
  readonly #bySeat = new Map<number, Correspondent>();
  #unsentBytes = 0;

  constructor(private readonly parts: PostParts) {}

  channelTo(seat: number | undefined): Channel | undefined {
    return seat === undefined ? undefined : this.#bySeat.get(seat)?.channel;
  }

  /** Opens and closes channels, so that there is one to each of these seats. */
  keepTo(seats: readonly number[]): void {
    for (const [seat, { channel }] of this.#bySeat) {
      if (seats.includes(seat)) continue;
      this.#bySeat.delete(seat);
      channel.lose('the other master has gone');
    }
    for (const seat of seats) if (!this.#bySeat.has(seat)) this.#open(seat);
  }

  #open(seat: number): void {
    const { log, onOpen, onFault } = this.parts;
    const unsent: Buffer[] = [];
    const channel = new Channel(
      {
        send: (frame) => {
          unsent.push(frame);
          this.#unsentBytes += frame.length;
          if (this.#unsentBytes > MOST_UNSENT_BYTES) onFault('the store is too slow for what masters tell each other');
          else void this.#post();
        },
        close: () => {
          for (const frame of unsent.splice(0)) this.#unsentBytes -= frame.length;
        },
        unsentBytes: () => this.#unsentBytes,
      },
      log,
    );
    this.#bySeat.set(seat, { channel, unsent });
    void channel.closed.then(({ reason }) => this.#bySeat.has(seat) && onFault(reason));
    onOpen(channel);
  }

  async #postAll(): Promise<void> {
    // What this turn of the event loop has yet to send shares the letter.
    await nextTurn();
    for (;;) {
      const letters = [...this.#bySeat].flatMap(([seat, { unsent }]) => this.#letterOf(seat, unsent));
      if (letters.length === 0) return;
      await this.parts.seat.post(letters);
    }
  }

  #letterOf(seat: number, unsent: Buffer[]): Letter[] {
    let [count, bytes] = [0, 0];
    while (count < unsent.length && bytes < FULL_LETTER_BYTES) bytes += unsent[count++]?.length ?? 0;
    this.#unsentBytes -= bytes;
    return count === 0 ? [] : [{ seat, sealed: seal(encode(unsent.splice(0, count)), this.parts.sealingKey) }];
  }

  async #collectAll(): Promise<void> {
    for (let letters; (letters = await this.parts.seat.collect()).length > 0;) {
      if (letters.some(({ seat }) => !this.#bySeat.has(seat))) await this.parts.lookForSeats();
      for (const letter of letters) this.#deliver(letter);
    }
  }

  #deliver({ seat, sealed }: Letter): void {
    const channel = this.channelTo(seat);
    if (!channel) return;
    const plain = unseal(sealed, this.parts.sealingKey);
    if (!plain) throw new BrineError("a letter in the store was not sealed with the masters' key");
    for (const { buffer, byteOffset, length } of decodeAs(framesSchema, plain)) {
      channel.receive(Buffer.from(buffer, byteOffset, length));
    }
  }

  #guarded(work: () => Promise<void>): Promise<void> {
    return work().catch((error: unknown) => this.parts.onFault(describeError(error)));
  }
}
