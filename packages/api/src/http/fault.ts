import { dict, type Dict } from '@brine/core';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** Ends a request with a status and a short reason, which the client is shown. */
export class HttpFault extends Error {
  readonly headers: Readonly<Record<string, string>>;
  /** More for the body to hold, such as what was done before the fault. */
  readonly details: Dict = dict();

  constructor(
    readonly status: ContentfulStatusCode,
    reason: string,
    { headers = {} }: { headers?: Readonly<Record<string, string>> } = {},
  ) {
    super(reason);
    this.headers = headers;
  }
}

/** The one reason for every failed login, so that it tells nothing of who has an account. */
export function loginFailed(): HttpFault {
  return new HttpFault(401, 'Could not authenticate using provided credentials');
}
