import { dict, type Dict } from '@brine/core';
import { deleteCookie, setCookie } from 'hono/cookie';
import * as z from 'zod/mini';
import { logIn, SESSION_COOKIE, sessionOf, tokenOf } from '../auth/callers';
import type { Session } from '../auth/tokens';
import { readMappings } from '../http/body';
import { loginFailed } from '../http/fault';
import { amount, readFields } from '../http/fields';
import { reply } from '../http/reply';
import type { ApiParts, App, Exchange } from '../parts';

const lifeSchema = z.object({ token_expire: z.optional(amount('a number of seconds', 1, Infinity)) });

export function addLoginRoutes(app: App, parts: ApiParts): void {
  const { settings, master, tokens, log } = parts;
  const cookie = {
    path: '/',
    httpOnly: true,
    sameSite: 'Strict',
    secure: !settings.rest_cherrypy.disable_ssl,
  } as const;

  async function issue(fields: Dict, exchange: Exchange) {
    const { token_expire } = readFields(lifeSchema, fields);
    const identity = await logIn(fields, exchange, parts);
    const perms = await master.rightsOf(identity);
    const who = `${JSON.stringify(identity.name)} through ${identity.eauth}`;
    if (perms.length === 0) {
      log.warn(`refused ${who}, to whom the master's external_auth gives no right`);
      throw loginFailed();
    }
    log.info(`logged in ${who}`);
    return { ...tokens.issue(identity, token_expire), perms };
  }

  app.get('/login', async (exchange) => {
    const session = tokens.find(tokenOf(exchange) ?? '');
    const perms = session ? await master.rightsOf(session.identity) : [];
    if (session && perms.length > 0) return reply(exchange, dict({ return: [describe(session).set('perms', perms)] }));
    exchange.header('WWW-Authenticate', 'Session');
    return reply(exchange, dict({ status: null, return: 'Please log in', eauth: [...settings.logins.keys()] }));
  });

  app.post('/login', async (exchange) => {
    const [fields = dict()] = await readMappings(exchange);
    const { token, session, perms } = await issue(fields, exchange);
    exchange.header('X-Auth-Token', token);
    setCookie(exchange, SESSION_COOKIE, token, cookie);
    return reply(exchange, dict({ return: [describe(session).set('token', token).set('perms', perms)] }));
  });

  app.post('/token', async (exchange) => {
    const issued: Dict[] = [];
    for (const fields of await readMappings(exchange)) {
      const { token, session } = await issue(fields, exchange);
      issued.push(describe(session).set('token', token).set('name', session.identity.name));
    }
    return reply(exchange, issued);
  });

  app.post('/logout', (exchange) => {
    tokens.revoke(sessionOf(tokenOf(exchange), tokens));
    deleteCookie(exchange, SESSION_COOKIE, cookie);
    return reply(exchange, dict({ return: 'Your token has been cleared' }));
  });
}

function describe({ identity, start, expire }: Session): Dict {
  return dict({ user: identity.name, eauth: identity.eauth, start: start / 1000, expire: expire / 1000 });
}
