import fs from 'node:fs';
import path from 'node:path';
import { BrineError, describeError, makePrivateFolder } from '@brine/core';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import * as z from 'zod/mini';
import { KeysChangedError } from '../store';
import { assertReadable, MIGRATIONS } from './migrations';

type Parameter = string | number | Uint8Array | null;

interface Write {
  /** Makes the change, and gives what to do once it is committed. */
  readonly make: () => () => void;
  readonly fail: (error: Error) => void;
}

/** One SQLite file, at the current format, whose writes are committed in groups so that they share an fsync. */
export class Database {
  readonly #file: string;
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();
  #queued: Write[] = [];

  constructor(file: string, migrations = MIGRATIONS) {
    this.#file = file;
    makePrivateFolder(path.dirname(file));
    try {
      // SQLite gives its side files the mode of this one.
      fs.closeSync(fs.openSync(file, 'a', 0o600));
      this.#connection = new DatabaseSync(file);
      this.#connection.exec('PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL');
      assertReadable(this.#format(), migrations.length);
      if (this.#format() < migrations.length) this.#migrate(migrations);
    } catch (error) {
      throw new BrineError(`cannot open the store ${file}: ${describeError(error)}`);
    }
  }

  rows<Row>(schema: z.ZodMiniType<Row>, sql: string, ...parameters: Parameter[]): Row[] {
    const [text, values] = sparingNul(sql, parameters);
    return this.#prepared(text)
      .all(...values)
      .map((row) => schema.parse(row));
  }

  /** Runs a statement, inside `write`, and says how many rows it changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    const [text, values] = sparingNul(sql, parameters);
    return this.#prepared(text).run(...values).changes;
  }

  /** Runs `change` in one transaction with the other writes of this turn of the event loop. */
  write<T>(change: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const make = () => {
        const result = change();
        return () => resolve(result);
      };
      if (this.#queued.push({ make, fail: reject }) === 1) setImmediate(() => this.#commitQueued());
    });
  }

  close(): void {
    this.#commitQueued();
    try {
      // A stopped master's store is then one file, which can be moved or copied.
      this.#connection.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // On a full disk the log stays, and loses nothing.
    }
    this.#connection.close();
  }

  #commitQueued(): void {
    const writes = this.#queued;
    this.#queued = [];
    if (writes.length > 0) this.#commit(writes);
  }

  #commit(writes: Write[]): void {
    try {
      for (const confirm of this.#inTransaction(() => writes.map(({ make }) => make()))) confirm();
    } catch (error) {
      // One bad write must not fail those that happened to share its transaction.
      if (writes.length > 1) for (const write of writes) this.#commit([write]);
      else if (error instanceof KeysChangedError) writes[0]?.fail(error);
      else writes[0]?.fail(new BrineError(`cannot write to the store ${this.#file}: ${describeError(error)}`));
    }
  }

  #inTransaction<T>(work: () => T): T {
    this.run('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.#connection.isTransaction) this.run('ROLLBACK');
      throw error;
    }
  }

  /** All steps are one transaction, so one that fails leaves the store as the last release wrote it. */
  #migrate(migrations: readonly string[]): void {
    this.#inTransaction(() => {
      const format = this.#format();
      for (const migration of migrations.slice(format)) this.#connection.exec(migration);
      if (format < migrations.length) this.#connection.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  #format(): number {
    return this.rows(z.object({ user_version: z.int() }), 'PRAGMA user_version')[0]?.user_version ?? 0;
  }

  #prepared(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

/** The driver would cut a string at its first NUL, so such a one goes as bytes and becomes text in the statement. */
function sparingNul(sql: string, parameters: Parameter[]): [string, Parameter[]] {
  if (!parameters.some(holdsNul)) return [sql, parameters];
  let at = 0;
  return [
    sql.replaceAll('?', () => (holdsNul(parameters[at++]) ? 'CAST(? AS TEXT)' : '?')),
    parameters.map((parameter) =>
      typeof parameter === 'string' && holdsNul(parameter) ? Buffer.from(parameter) : parameter,
    ),
  ];
}

function holdsNul(parameter: Parameter | undefined): boolean {
  return typeof parameter === 'string' && parameter.includes('\0');
}
