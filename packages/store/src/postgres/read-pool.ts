import { BrineError } from '@brine/core';
import type * as z from 'zod/mini';
import { StoreAwayError } from '../store';
import { sqlStateOf, type ConnectionOptions, type Reader } from './connection';
import { Line } from './line';
import type { Sql } from './sql';

const LINES = 4;
const MOST_WAITING = 100_000;
const TOO_MANY_CONNECTIONS = '53300';
/** How long a line that the database had no room for is left out. */
const REST_MS = 10_000;

interface Waiter {
  resolve(line: Line): void;
  reject(error: Error): void;
}

/** A few connections for reading. Unlike in `pg`'s pool, a read waits for as long as those before it get answers. */
export class ReadPool implements Reader {
  readonly #lines: readonly Line[];
  readonly #idle: Line[];
  readonly #waiting: Waiter[] = [];
  readonly #reads = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(options: ConnectionOptions) {
    this.#lines = Array.from({ length: LINES }, () => new Line(options));
    this.#idle = [...this.#lines];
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
    await Promise.all(this.#lines.map((line) => line.close()));
  }

  async #read<Row>(schema: z.ZodMiniType<Row>, statement: Sql): Promise<Row[]> {
    const line =
      this.#idle.pop() ?? (await new Promise<Line>((resolve, reject) => this.#waiting.push({ resolve, reject })));
    try {
      const rows = await line.use((connection) => connection.rows(schema, statement));
      this.#giveBack(line);
      return rows;
    } catch (error) {
      if (sqlStateOf(error) === TOO_MANY_CONNECTIONS && this.#lines.some(({ isConnected }) => isConnected)) {
        setTimeout(() => this.#giveBack(line), REST_MS).unref();
        return this.#read(schema, statement);
      }
      if (error instanceof StoreAwayError) for (const waiter of this.#waiting.splice(0)) waiter.reject(error);
      this.#giveBack(line);
      throw error;
    }
  }

  #giveBack(line: Line): void {
    const waiter = this.#waiting.shift();
    if (waiter) waiter.resolve(line);
    else this.#idle.push(line);
  }
}
