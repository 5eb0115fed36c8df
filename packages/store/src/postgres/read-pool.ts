import { BrineError } from '@brine/core';
import type * as z from 'zod/mini';
import { StoreAwayError } from '../store';
import type { ConnectionOptions, Reader } from './connection';
import { Line } from './line';
import type { Sql } from './sql';

const LINES = 4;
const MOST_WAITING = 100_000;

interface Waiter {
  resolve(line: Line): void;
  reject(error: Error): void;
}

/** A few connections for reading. Unlike in `pg`'s pool, a read waits for as long as those before it get answers. */
export class ReadPool implements Reader {
  readonly #idle: Line[];
  readonly #waiting: Waiter[] = [];
  readonly #reads = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(options: ConnectionOptions) {
    this.#idle = Array.from({ length: LINES }, () => new Line(options));
  }

  async rows<Row>(schema: z.ZodMiniType<Row>, statement: Sql): Promise<Row[]> {
    if (this.#isClosed) throw new BrineError('cannot read the store: it is closed');
    if (this.#waiting.length >= MOST_WAITING) throw new StoreAwayError('the store is too far behind with its reads');
    const read = this.#read(schema, statement);
    this.#reads.add(read);
    return read.finally(() => this.#reads.delete(read));
  }

  /** Lets the reads that have been asked for end first. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#reads);
    await Promise.all(this.#idle.map((line) => line.close()));
  }

  async #read<Row>(schema: z.ZodMiniType<Row>, statement: Sql): Promise<Row[]> {
    const line =
      this.#idle.pop() ?? (await new Promise<Line>((resolve, reject) => this.#waiting.push({ resolve, reject })));
    try {
      return await line.use((connection) => connection.rows(schema, statement));
    } catch (error) {
      if (error instanceof StoreAwayError) for (const waiter of this.#waiting.splice(0)) waiter.reject(error);
      throw error;
    } finally {
      this.#giveBack(line);
    }
  }

  #giveBack(line: Line): void {
    const waiter = this.#waiting.shift();
    if (waiter) waiter.resolve(line);
    else this.#idle.push(line);
  }
}
