import { execFile, execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from 'pg';
import { freePort } from './ports';
import { removeFolder, scratchFolder } from './scratch';
import { waitFor } from './wait';

const VERSIONS = '/usr/lib/postgresql';
const newest = Math.max(0, ...(fs.existsSync(VERSIONS) ? fs.readdirSync(VERSIONS).map(Number) : []));
const BIN = path.join(VERSIONS, newest > 0 ? String(newest) : '*', 'bin');

/** For `describeNeeding`. Debian's `postgresql` package keeps its programs off the PATH. */
export const POSTGRES_PROGRAMS = [path.join(BIN, 'postgres'), 'setpriv'];

const STOP_SIGNALS = { fast: 'SIGINT', immediate: 'SIGQUIT' } as const;

/** A PostgreSQL of a test's own, in a scratch folder and on loopback. Its URLs log in as a role with no special rights. */
export class Postgres {
  static readonly PASSWORD = 'sesame-4417';
  readonly #folder = scratchFolder();
  readonly #data = path.join(this.#folder, 'data');
  /** PostgreSQL refuses to run as root. */
  readonly #account = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  readonly #settings: readonly string[];
  #server: ChildProcess | undefined;
  #databases = 0;

  /** `settings` are such as `log_statement=all`. */
  static async create(settings: readonly string[] = []): Promise<Postgres> {
    const postgres = new Postgres(await freePort(), settings);
    try {
      await postgres.#initialise();
      return postgres;
    } catch (error) {
      await postgres.close();
      throw error;
    }
  }

  private constructor(
    readonly port: number,
    settings: readonly string[],
  ) {
    this.#settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories=', ...settings];
  }

  /** Of a database that is there from the start. */
  get url(): string {
    return this.#urlOf('brine', 'brine');
  }

  get pid(): number | undefined {
    return this.#server?.pid;
  }

  get log(): string {
    return fs.readFileSync(path.join(this.#folder, 'log'), 'utf8');
  }

  /** Gives the URL of a new, empty database. */
  async freshDatabase(): Promise<string> {
    const name = `brine_${++this.#databases}`;
    await this.administer(`CREATE DATABASE ${name} OWNER brine`);
    return this.#urlOf('brine', name);
  }

  /** Runs SQL as the superuser. */
  administer(statement: string): Promise<unknown[]> {
    return query(this.#urlOf('postgres', 'postgres'), statement);
  }

  async start(): Promise<void> {
    const log = fs.openSync(path.join(this.#folder, 'log'), 'a');
    const flags = ['-D', this.#data, ...this.#settings.flatMap((setting) => ['-c', setting])];
    // It ends with the tests, however they end.
    const server = spawn('setpriv', ['--pdeathsig', 'QUIT', path.join(BIN, 'postgres'), ...flags], {
      ...this.#account,
      cwd: this.#folder,
      stdio: ['ignore', log, log],
    });
    fs.closeSync(log);
    this.#server = server;
    await waitFor('PostgreSQL to start', () => {
      if (server.exitCode !== null) throw new Error(`PostgreSQL has stopped:\n${this.log}`);
      return this.administer('SELECT').catch(() => undefined);
    });
  }

  /** `immediate` is a crash: the next start recovers from the log. */
  async stop(mode: keyof typeof STOP_SIGNALS = 'fast'): Promise<void> {
    const server = this.#server;
    if (server?.exitCode !== null || server.signalCode !== null) return;
    server.kill(STOP_SIGNALS[mode]);
    await once(server, 'exit');
  }

  async close(): Promise<void> {
    await this.stop('immediate');
    removeFolder(this.#folder);
  }

  async #initialise(): Promise<void> {
    const passwordFile = path.join(this.#folder, 'password');
    fs.writeFileSync(passwordFile, Postgres.PASSWORD);
    for (const each of [this.#folder, passwordFile])
      if (this.#account) fs.chownSync(each, this.#account.uid, this.#account.gid);
    const flags = ['--username=postgres', '--auth=scram-sha-256', '--encoding=UTF8', '--no-locale', '--no-sync'];
    const options = { ...this.#account, cwd: this.#folder };
    await promisify(execFile)(path.join(BIN, 'initdb'), [...flags, `--pwfile=${passwordFile}`, this.#data], options);
    await this.start();
    await this.administer(`CREATE ROLE brine LOGIN PASSWORD '${Postgres.PASSWORD}'`);
    await this.administer('CREATE DATABASE brine OWNER brine');
  }

  #urlOf(user: string, database: string): string {
    return `postgres://${user}:${Postgres.PASSWORD}@127.0.0.1:${this.port}/${database}`;
  }
}

/** Runs one statement on a connection of its own. The store's tables are in the schema `brine`. */
export async function query(url: string, statement: string): Promise<unknown[]> {
  const client = new Client(url);
  client.on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query<Record<string, unknown>>(statement)).rows;
  } finally {
    await client.end();
  }
}

function idOfNobody(flag: string): number {
  return Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
}
