import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { decodeAs, describeError, encode, makePrivateFolder, struct, syncFolder, type Logger } from '@brine/core';
import { identitySchema, type Identity } from '@brine/transport';
import * as z from 'zod/mini';

/** A script may log in for every call. Past this, a user's oldest token ends. */
const MOST_A_USER = 10_000;
const MOST_IN_ALL = 100_000;

/** Times are in milliseconds since 1970. */
const sessionSchema = struct({ format: z.literal(1), identity: identitySchema, start: z.number(), expire: z.number() });

export interface Session extends z.output<typeof sessionSchema> {
  /** The hash of its token, and the name of its file. */
  readonly id: string;
}

/** The tokens in force. Each has a file, so a restart logs nobody out. Only their hashes are kept. */
export class Tokens {
  /** Both hold the oldest first. */
  readonly #sessions = new Map<string, Session>();
  readonly #ofUser = new Map<string, Set<Session>>();

  private constructor(
    private readonly folder: string,
    private readonly lifeSeconds: number,
    private readonly log: Logger,
  ) {}

  static open(folder: string, lifeSeconds: number, log: Logger): Tokens {
    const tokens = new Tokens(makePrivateFolder(folder), lifeSeconds, log);
    const kept = fs.readdirSync(folder).flatMap((id) => tokens.#read(id) ?? []);
    for (const session of kept.sort((one, other) => one.start - other.start)) tokens.#add(session);
    return tokens;
  }

  /** A client may ask for a shorter life than the setting gives. */
  issue(identity: Identity, askedSeconds = Infinity): { token: string; session: Session } {
    const [token, start] = [randomBytes(32).toString('hex'), Date.now()];
    const expire = start + Math.round(Math.min(askedSeconds, this.lifeSeconds) * 1000);
    const stored = { format: 1 as const, identity, start, expire };
    const session = { ...stored, id: idOf(token) };
    try {
      fs.writeFileSync(this.#fileOf(session.id), encode(stored), { mode: 0o600 });
    } catch (error) {
      // A full disk is a time when operators need to get in.
      this.log.error(`cannot store a token, so it will not outlast a restart: ${describeError(error)}`);
    }
    this.#add(session);
    return { token, session };
  }

  find(token: string): Session | undefined {
    const session = this.#sessions.get(idOf(token));
    return session && this.isInForce(session) ? session : undefined;
  }

  isInForce({ id, start, expire }: Session): boolean {
    return this.#sessions.has(id) && Date.now() < Math.min(expire, start + this.lifeSeconds * 1000);
  }

  revoke(session: Session): void {
    this.#remove(session);
    syncFolder(this.folder);
  }

  #add(session: Session): void {
    const own = this.#ofUser.get(userOf(session)) ?? new Set();
    this.#ofUser.set(userOf(session), own.add(session));
    this.#sessions.set(session.id, session);
    const [oldestOwn] = own;
    if (oldestOwn && own.size > MOST_A_USER) this.#remove(oldestOwn);
    for (const oldest of this.#sessions.values()) {
      if (this.isInForce(oldest) && this.#sessions.size <= MOST_IN_ALL) break;
      this.#remove(oldest);
    }
  }

  #remove(session: Session): void {
    const own = this.#ofUser.get(userOf(session));
    if (own?.delete(session) && own.size === 0) this.#ofUser.delete(userOf(session));
    this.#sessions.delete(session.id);
    fs.rmSync(this.#fileOf(session.id), { force: true });
  }

  /** A file that a crash cut short costs its user one login. */
  #read(id: string): Session | undefined {
    try {
      return { ...decodeAs(sessionSchema, fs.readFileSync(this.#fileOf(id))), id };
    } catch (error) {
      this.log.warn(`dropped the token ${this.#fileOf(id)}, which cannot be read: ${describeError(error)}`);
      fs.rmSync(this.#fileOf(id), { force: true });
      return undefined;
    }
  }

  #fileOf(id: string): string {
    return path.join(this.folder, id);
  }
}

function idOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

function userOf({ identity }: Session): string {
  return `${identity.eauth}\n${identity.name}`;
}
