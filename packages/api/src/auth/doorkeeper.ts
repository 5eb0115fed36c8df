import type { Login } from '@brine/config';
import { describeError, type Logger } from '@brine/core';
import type { Identity } from '@brine/transport';
import pLimit from 'p-limit';
import { HttpFault, loginFailed } from '../http/fault';
import { askProgram } from './login-program';
import { isInPasswordFile } from './password-file';
import { isSameText } from './same-text';
import { LoginThrottle } from './throttle';

const CHECKS_AT_ONCE = 4;
const MOST_WAITING = 500;

export interface Credentials {
  readonly eauth: string;
  readonly username: string;
  readonly password: string;
}

/** Checks passwords, and slows whoever keeps getting them wrong. */
export class Doorkeeper {
  readonly #throttle = new LoginThrottle();
  readonly #inTurn = pLimit(CHECKS_AT_ONCE);

  constructor(
    private readonly logins: ReadonlyMap<string, Login>,
    private readonly log: Logger,
  ) {}

  async identify(credentials: Credentials, address: string): Promise<Identity> {
    if (this.#inTurn.pendingCount >= MOST_WAITING) throw tooMany('too many logins are waiting', 1000);
    // Judged in its turn, or guesses that are sent together would all be tried.
    return this.#inTurn(() => this.#judge(credentials, address));
  }

  async #judge(credentials: Credentials, address: string): Promise<Identity> {
    const { eauth, username: name } = credentials;
    const user = `${JSON.stringify(name)} through ${JSON.stringify(eauth)}`;
    const waitMs = this.#throttle.waitMs(user, address);
    if (waitMs > 0) throw tooMany('too many logins have failed', waitMs);
    const groups = await this.#groupsOf(credentials).catch((error: unknown) => {
      this.log.error(`cannot check the password of ${user}: ${describeError(error)}`);
      throw new HttpFault(503, "passwords cannot be checked now; the API's log says why");
    });
    if (groups) {
      this.#throttle.noteSuccess(user, address);
      return { eauth, name, groups };
    }
    this.#throttle.noteFailure(user, address);
    this.log.warn(`a login failed: ${user} from ${address}`);
    throw loginFailed();
  }

  /** Undefined if the password is wrong. */
  async #groupsOf({ eauth, username, password }: Credentials): Promise<string[] | undefined> {
    const login = this.logins.get(eauth);
    switch (login?.kind) {
      case 'sharedsecret':
        return isSameText(password, login.secret) ? [] : undefined;
      case 'file':
        return (await isInPasswordFile(login.file, username, password, this.log)) ? [] : undefined;
      case 'program':
        return askProgram(login.command, username, password);
      case undefined:
        return undefined;
    }
  }
}

function tooMany(reason: string, waitMs: number): HttpFault {
  const seconds = Math.ceil(waitMs / 1000);
  return new HttpFault(429, `${reason}; try again in ${seconds} s`, { headers: { 'Retry-After': String(seconds) } });
}
