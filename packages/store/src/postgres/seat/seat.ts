import type { Ending } from '@brine/core';
import type { Hint, Letter, MasterCard, Seat } from '../../shared-store';
import { Connection, type ConnectionOptions } from '../connection';
import { Sql } from '../sql';
import { sweepChanges } from '../tables/changes';
import { collect, LETTERS_CHANNEL, post } from './letters';
import * as masters from './masters';

export interface SeatRequest {
  readonly masterId: string;
  readonly card: MasterCard;
  readonly preferredSlot: number | undefined;
  readonly onHint: (hint: Hint) => void;
}

const SWEEPS = [
  { sweep: masters.sweep, everyMs: 5000 },
  { sweep: sweepChanges, everyMs: 3_600_000 },
];

/** The connection that holds a master's locks, hears its hints and carries its letters. */
export class PostgresSeat implements Seat {
  readonly ended: Promise<string>;
  readonly #connection: Connection;
  readonly #sweeps = SWEEPS.map((each) => ({ ...each, dueAt: 0 }));

  static async take(options: ConnectionOptions, { masterId, card, preferredSlot, onHint }: SeatRequest): Promise<Seat> {
    const connection = await Connection.open(options);
    try {
      await connection.configure({ idle_session_timeout: '10s' });
      const slot = await masters.lockSlot(connection, preferredSlot);
      const number = await masters.lockSeat(connection);
      const hints = new Map<string, Hint>([
        ['brine_changes', 'changes'],
        ['brine_masters', 'masters'],
        [`${LETTERS_CHANNEL}${number}`, 'letters'],
      ]);
      await connection.run(new Sql([[...hints.keys()].map((channel) => `LISTEN ${channel};`).join('')]));
      await masters.enrol(connection, masterId, number, card);
      // The seat's number had to reach the disk. Nothing that follows outlasts the seat, or cannot be done again.
      await connection.configure({ synchronous_commit: 'off' });
      const { now } = await masters.look(connection, number);
      connection.onNotification((channel) => onHint(hints.get(channel) ?? 'masters'));
      return new PostgresSeat(connection, number, slot, now);
    } catch (error) {
      connection.abandon(error);
      throw error;
    }
  }

  private constructor(
    connection: Connection,
    readonly number: number,
    readonly slot: number,
    readonly takenAt: number,
  ) {
    this.#connection = connection;
    this.ended = connection.ended.then(({ message }) => message);
  }

  look(): ReturnType<Seat['look']> {
    return this.#orEnd(async (connection) => {
      const sight = await masters.look(connection, this.number);
      for (const due of this.#sweeps.filter(({ dueAt }) => dueAt <= performance.now())) {
        due.dueAt = performance.now() + due.everyMs;
        await due.sweep(connection);
      }
      return sight;
    });
  }

  post(letters: readonly Letter[]): Promise<void> {
    return this.#orEnd((connection) => post(connection, this.number, letters));
  }

  collect(): Promise<Letter[]> {
    return this.#orEnd((connection) => collect(connection, this.number));
  }

  endOrphans(endings: Record<'perhapsBegun' | 'unsent', Ending>, patienceMs: number): Promise<number> {
    return this.#orEnd((connection) => masters.endOrphans(connection, this.number, endings, patienceMs));
  }

  async leave(): Promise<void> {
    // If the database cannot be told, it finds out when the connection ends.
    await masters.leave(this.#connection, this.number).catch(() => undefined);
    await this.#connection.close();
  }

  async #orEnd<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    try {
      return await work(this.#connection);
    } catch (error) {
      throw this.#connection.abandon(error);
    }
  }
}
