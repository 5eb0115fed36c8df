import { Socket } from 'node:net';
import { arrivesWithin, BrineError, describeError, errorCode } from '@brine/core';
import { Client, DatabaseError, types, type QueryResult } from 'pg';
import type * as z from 'zod/mini';
import { StoreAwayError } from '../store';
import { sql, type Sql } from './sql';

export interface Reader {
  rows<Row>(schema: z.ZodMiniType<Row>, statement: Sql): Promise<Row[]>;
}

export interface Session extends Reader {
  /** Says how many rows it changed. */
  run(statement: Sql): Promise<number>;
}

export interface ConnectionOptions {
  readonly url: string;
  /** What `pg_stat_activity` calls it. */
  readonly name: string;
  /** How long the database may stay silent over a statement. */
  readonly patienceMs?: number;
}

const CONNECT_MS = 5000;
const PATIENCE_MS = 10_000;
const FAREWELL_MS = 1000;
/** A broken connection, a lack of resources, a shutdown or timeout, a failing disk, a standby, an idle transaction. */
const AWAY_CODES = /^(08|53|57|58|25006|25P03)/;

/** For what `pg` says of a connection that it could not make. */
const PLAINER_WORDS = [
  [/client password must be/, 'it asks for a password, and neither the URL nor PGPASSWORD has one'],
  [/^timeout expired$/, `it has not taken a connection in ${CONNECT_MS / 1000} seconds`],
] as const;

const SETTINGS = {
  search_path: 'brine',
  default_transaction_isolation: 'read committed',
  // A master that freezes must not keep its locks.
  idle_in_transaction_session_timeout: '5s',
  // Every busy statement goes by an index. Unlike a bitmap scan, a plain one clears away the entries of ended parts.
  random_page_cost: '1.1',
  enable_bitmapscan: 'off',
  jit: 'off',
};

/** One connection, which runs statements in turn. Once it has failed, all of them throw `StoreAwayError`. */
export class Connection implements Session {
  /** Names the database, with no password. */
  readonly place: string;
  readonly ended: Promise<StoreAwayError>;
  readonly #socket = new Socket();
  readonly #client: Client;
  readonly #patienceMs: number;
  #announceEnd: (failure: StoreAwayError) => void = () => undefined;
  #failure: StoreAwayError | undefined;
  #hasTimedOut = false;
  #turn: Promise<unknown> = Promise.resolve();

  static async open(options: ConnectionOptions): Promise<Connection> {
    const connection = new Connection(options);
    await connection.#connect(options.name);
    return connection;
  }

  private constructor({ url, patienceMs = PATIENCE_MS }: ConnectionOptions) {
    this.#patienceMs = patienceMs;
    this.#client = clientOf(url, this.#socket);
    this.place = `${this.#client.host}:${this.#client.port}/${this.#client.database ?? ''}`;
    this.ended = new Promise((resolve) => (this.#announceEnd = resolve));
    this.#client.on('error', (error) => this.abandon(error));
    this.#socket.on('timeout', () => {
      this.#hasTimedOut = true;
      this.abandon(`it has not answered for ${(this.#socket.timeout ?? 0) / 1000} seconds`);
    });
  }

  get failure(): StoreAwayError | undefined {
    return this.#failure;
  }

  get hasTimedOut(): boolean {
    return this.#hasTimedOut;
  }

  async rows<Row>(schema: z.ZodMiniType<Row>, statement: Sql): Promise<Row[]> {
    return (await this.#inTurn(statement)).rows.map((row) => schema.parse(row));
  }

  async run(statement: Sql): Promise<number> {
    return (await this.#inTurn(statement)).rowCount ?? 0;
  }

  async configure(settings: Readonly<Record<string, string>>): Promise<void> {
    await this.run(sql`SELECT set_config(key, value, false) FROM json_each_text(${JSON.stringify(settings)})`);
  }

  onNotification(hear: (channel: string) => void): void {
    this.#client.on('notification', ({ channel }) => hear(channel));
  }

  /** Drops the connection, which rolls back what it has not committed. Gives the first reason that there was. */
  abandon(cause: unknown): StoreAwayError {
    // A host with several addresses fails with a code and no message.
    const reason = describeError(cause) || (errorCode(cause) ?? 'it failed');
    this.#failure ??= new StoreAwayError(`cannot use the store at ${this.place}: ${reason}`, { cause });
    this.#socket.destroy();
    this.#announceEnd(this.#failure);
    return this.#failure;
  }

  async close(): Promise<void> {
    if (!this.#failure) await arrivesWithin(FAREWELL_MS, this.#client.end());
    this.abandon('the connection was closed');
  }

  async #connect(name: string): Promise<void> {
    try {
      await this.#client.connect();
      await this.configure({ ...SETTINGS, application_name: name, statement_timeout: String(this.#patienceMs) });
      // Any other level is durable already, and may be the operator's choice for a standby.
      await this.run(sql`
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`);
    } catch (error) {
      throw this.abandon(PLAINER_WORDS.find(([words]) => words.test(describeError(error)))?.[1] ?? error);
    }
  }

  #inTurn(statement: Sql): Promise<QueryResult> {
    const result = this.#turn.then(() => this.#query(statement));
    this.#turn = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }

  async #query(statement: Sql): Promise<QueryResult> {
    if (this.#failure) throw this.#failure;
    const values: unknown[] = [];
    const text = statement.textWith(values);
    // This counts silence, so a large value may take as long as it needs.
    this.#socket.setTimeout(this.#patienceMs);
    try {
      return await this.#client.query(text, values);
    } catch (cause) {
      if (cause instanceof DatabaseError && !AWAY_CODES.test(cause.code ?? '')) {
        throw new BrineError(`the store at ${this.place} refuses: ${cause.message}`, { cause });
      }
      this.#hasTimedOut ||= errorCode(cause) === '57014';
      throw this.abandon(cause);
    } finally {
      this.#socket.setTimeout(0);
    }
  }
}

/** PostgreSQL's code for what went wrong. */
export function sqlStateOf(error: unknown): string | undefined {
  return error instanceof BrineError && error.cause instanceof DatabaseError ? error.cause.code : undefined;
}

function clientOf(url: string, socket: Socket): Client {
  try {
    const client = new Client({
      // So that `sslmode` means what it does to `psql` and `pg_dump`.
      connectionString: `${url}${url.includes('?') ? '&' : '?'}uselibpqcompat=true`,
      stream: () => socket,
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: PATIENCE_MS,
    });
    client.setTypeParser(types.builtins.INT8, Number);
    return client;
  } catch (error) {
    throw new BrineError(`cannot use the store's URL: ${describeError(error)}`);
  }
}
