import { Connection, type ConnectionOptions } from './connection';

/** A connection that is made when it is needed, and made again after it has failed. It serves one user at a time. */
export class Line {
  readonly #options: ConnectionOptions;
  #connection: Connection | undefined;

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  get isConnected(): boolean {
    return this.#connection !== undefined && !this.#connection.failure;
  }

  /** A connection may have died unnoticed since its last use. Then `work` runs once more on a new one, if it may. */
  async use<T>(work: (connection: Connection) => Promise<T>, mayRepeat = () => true): Promise<T> {
    const used = this.#connection;
    if (used && !used.failure) {
      try {
        return await work(used);
      } catch (error) {
        if (error !== used.failure || used.hasTimedOut || !mayRepeat()) throw error;
      }
    }
    this.#connection = await Connection.open(this.#options);
    return work(this.#connection);
  }

  async close(): Promise<void> {
    await this.#connection?.close();
  }
}
