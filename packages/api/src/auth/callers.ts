import type { Dict } from '@brine/core';
import type { Identity } from '@brine/transport';
import { getCookie } from 'hono/cookie';
import * as z from 'zod/mini';
import { HttpFault } from '../http/fault';
import { readFields } from '../http/fields';
import type { ApiParts, Exchange } from '../parts';
import type { Session, Tokens } from './tokens';

export const SESSION_COOKIE = 'session_id';

const NAME = 'a line of at most 256 characters';
const name = z.string(NAME).check(z.regex(/^\P{Cc}{1,256}$/u, NAME));
const PASSWORD = 'text of at most 500 bytes, with no NUL';
const credentialsSchema = z.object({
  eauth: name,
  username: name,
  password: z
    .string(PASSWORD)
    .check(z.refine((text) => Buffer.byteLength(text) <= 500 && !text.includes('\0'), PASSWORD)),
});

/** The token in a request's header, or else in its cookie. */
export function tokenOf(exchange: Exchange): string | undefined {
  return exchange.req.header('X-Auth-Token') ?? getCookie(exchange, SESSION_COOKIE);
}

export function sessionOf(token: unknown, tokens: Tokens): Session {
  if (token === undefined) throw new HttpFault(401, 'log in first, and send the token in X-Auth-Token or its cookie');
  const session = typeof token === 'string' ? tokens.find(token) : undefined;
  if (!session) throw new HttpFault(401, 'the token has expired, or is not known');
  return session;
}

/** Checks the `eauth`, `username` and `password` among `fields`. */
export function logIn(fields: Dict, { env }: Exchange, { doorkeeper }: ApiParts): Promise<Identity> {
  return doorkeeper.identify(readFields(credentialsSchema, fields), env.incoming.socket.remoteAddress ?? '');
}
