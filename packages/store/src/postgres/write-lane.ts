import { setImmediate as nextTurn } from 'node:timers/promises';
import { BrineError, describeError, type Logger } from '@brine/core';
import { StoreAwayError, WriteInDoubtError } from '../store';
import { sqlStateOf, type Connection } from './connection';
import type { Line } from './line';
import { sql } from './sql';
import { recordChanges, type Change } from './tables/changes';
import { groupWrites, type Transaction, type Write, type WriteKind } from './write';

/** What a write weighs without its payload, so that a limit on bytes also limits their number. */
const BYTES_A_WRITE = 2000;
const BYTES_A_COMMIT = 16e6;
const MOST_BYTES_QUEUED = 512e6;
const DEADLOCK = '40P01';
const MOST_DEADLOCKS = 5;

type Results = Map<Write, unknown>;

/** Commits one transaction at a time. The writes that come meanwhile share the next, and are answered in their order. */
export class WriteLane {
  readonly #line: Line;
  readonly #masterId: string;
  readonly #log: Logger;
  readonly #queued: Write[] = [];
  #queuedBytes = 0;
  #draining: Promise<void> | undefined;
  #isClosed = false;

  constructor(line: Line, masterId: string, log: Logger) {
    this.#line = line;
    this.#masterId = masterId;
    this.#log = log;
  }

  write<Input, Output>(kind: WriteKind<Input, Output>, input: Input): Promise<Output> {
    return this.writeMade(kind, () => input);
  }

  /** For an input that has to be encoded, which can fail. */
  writeMade<Input, Output>(kind: WriteKind<Input, Output>, make: () => Input): Promise<Output> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new BrineError('cannot write to the store: it is closed');
      if (this.#queuedBytes > MOST_BYTES_QUEUED)
        throw new StoreAwayError('the store is too far behind with its writes');
      const input = make();
      const write: Write<Input, Output> = {
        kind,
        input,
        bytes: BYTES_A_WRITE + (kind.bytesOf?.(input) ?? 0),
        resolve,
        reject,
      };
      this.#queued.push(write);
      this.#queuedBytes += write.bytes;
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#draining;
    await this.#line.close();
  }

  async #drain(): Promise<void> {
    await nextTurn();
    while (this.#queued.length > 0) {
      const writes = this.#take(BYTES_A_COMMIT);
      try {
        await this.#settle(writes);
      } catch (error) {
        // The rest would only wait for the same news, one timeout after another.
        for (const write of [...writes, ...this.#take(Infinity)]) write.reject(error);
      }
    }
    this.#draining = undefined;
  }

  #take(mostBytes: number): Write[] {
    let [count, bytes] = [0, 0];
    for (const write of this.#queued) {
      if (count > 0 && bytes + write.bytes > mostBytes) break;
      count += 1;
      bytes += write.bytes;
    }
    this.#queuedBytes -= bytes;
    return this.#queued.splice(0, count);
  }

  /** Throws only if the database is away. */
  async #settle(writes: readonly Write[]): Promise<void> {
    try {
      const results = await this.#commit(writes);
      for (const write of writes) {
        const result = results.get(write);
        if (result instanceof Error) write.reject(result);
        else write.resolve(result);
      }
    } catch (error) {
      if (error instanceof StoreAwayError) throw error;
      if (writes.length === 1) return writes[0]?.reject(error);
      // One bad write must not fail those that happened to share its transaction.
      const half = writes.length >> 1;
      await this.#settle(writes.slice(0, half));
      await this.#settle(writes.slice(half));
    }
  }

  async #commit(writes: readonly Write[], deadlocks = 0): Promise<Results> {
    let mayHaveCommitted = false;
    const attempt = async (connection: Connection): Promise<Results> => {
      try {
        await connection.run(sql`BEGIN`);
        const results = await this.#apply(connection, writes);
        mayHaveCommitted = !connection.failure;
        await connection.run(sql`COMMIT`);
        return results;
      } catch (error) {
        if (!connection.failure) await connection.run(sql`ROLLBACK`);
        throw error;
      }
    };
    const mayRepeat = () => !mayHaveCommitted;
    try {
      return await this.#line.use(attempt, mayRepeat);
    } catch (error) {
      if (!mayRepeat() && error instanceof StoreAwayError) {
        for (const write of writes) write.reject(new WriteInDoubtError(error));
      }
      if (sqlStateOf(error) !== DEADLOCK || deadlocks === MOST_DEADLOCKS) throw error;
      this.#log.debug(`writing again, since ${describeError(error)}`);
      return this.#commit(writes, deadlocks + 1);
    }
  }

  async #apply(connection: Connection, writes: readonly Write[]): Promise<Results> {
    const changes: Change[] = [];
    const transaction: Transaction = {
      masterId: this.#masterId,
      rows: (schema, statement) => connection.rows(schema, statement),
      run: (statement) => connection.run(statement),
      announce(kind, minions) {
        for (const minion of minions) changes.push({ kind, minion });
      },
    };
    const results: Results = new Map();
    for (const group of groupWrites(writes)) {
      const outputs = await group.kind.apply(
        transaction,
        group.writes.map(({ input }) => input),
      );
      if (outputs) group.writes.forEach((write, at) => results.set(write, outputs[at]));
    }
    if (changes.length > 0) await recordChanges(connection, changes);
    return results;
  }
}
