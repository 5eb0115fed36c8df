import type { ServerResponse } from 'node:http';
import { describeTagFault, dict, isTruthy, type Dict } from '@brine/core';
import { dumpJson } from '@brine/formats';
import { fromApi, fromUser, hear, MIB, routes, toOperator, type Channel } from '@brine/transport';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { sessionOf, tokenOf } from '../auth/callers';
import type { Session } from '../auth/tokens';
import { readBody } from '../http/body';
import { HttpFault, loginFailed } from '../http/fault';
import { reply } from '../http/reply';
import type { ApiParts, App, Exchange } from '../parts';

const MOST_UNREAD_BYTES = 32 * MIB;
const MOST_STREAMS_A_USER = 32;
const LONGEST_GLOB = 1000;
/** It keeps a proxy from closing a quiet stream, and ends one whose token has. */
const PULSE_MS = 15_000;
/** Whoever sees the event could log in with these. */
const CREDENTIAL_HEADERS = ['cookie', 'x-auth-token'];

/** Events out through `/events`, and in through `/hook`. */
export function addEventRoutes(app: App, parts: ApiParts): void {
  const { settings, master, tokens } = parts;
  const listeners = new Set<{ session: Session }>();

  app.get('/events', async (exchange) => {
    const { token, salt_token, tag = '*' } = exchange.req.query();
    const session = sessionOf(token ?? salt_token ?? tokenOf(exchange), tokens);
    if (tag.length > LONGEST_GLOB) throw new HttpFault(400, `'tag' must be at most ${LONGEST_GLOB} characters long`);
    if (exchange.env.incoming.method === 'HEAD') return exchange.body(null);
    const { eauth, name } = session.identity;
    const own = [...listeners].filter(
      ({ session: { identity } }) => identity.eauth === eauth && identity.name === name,
    );
    if (own.length >= MOST_STREAMS_A_USER)
      throw new HttpFault(429, `a user may have ${MOST_STREAMS_A_USER} streams open`);
    const listener = { session };
    listeners.add(listener);
    await master
      .as(session.identity, (channel) => stream(channel, tag, session, exchange.env.outgoing, parts))
      .finally(() => listeners.delete(listener));
    return RESPONSE_ALREADY_SENT;
  });

  app.post('/hook/*', async (exchange) => {
    const isOpen = settings.rest_cherrypy.webhook_disable_auth;
    const identity = isOpen ? undefined : sessionOf(tokenOf(exchange), tokens).identity;
    if (identity && (await master.rightsOf(identity)).length === 0) throw loginFailed();
    const user = identity?.name;
    const path = exchange.req.path.slice('/hook'.length);
    const fault = describeTagFault(`salt/netapi/hook${path}`);
    if (fault !== undefined) throw new HttpFault(400, fault);
    const { text: body, value } = await readBody(exchange);
    const data = dict({ body, post: isTruthy(value) ? value : dict(), headers: headersOf(exchange), user });
    await master.asItself((channel) => channel.request(fromApi.hook, { path, data }));
    return reply(exchange, dict({ success: true }));
  });
}

/** Resolves when the stream has ended. It ends with the master, so that its reader knows of the gap. */
async function stream(
  channel: Channel,
  tagGlob: string,
  session: Session,
  response: ServerResponse,
  { tokens, log }: ApiParts,
) {
  const send = (text: string): void => {
    if (!response.headersSent) {
      response.writeHead(200, {
        'Content-Type': 'text/event-stream',
        'Cache-Control': 'no-store',
        'X-Accel-Buffering': 'no',
      });
      response.write('retry: 400\n');
    }
    if (!tokens.isInForce(session)) channel.lose('the token has ended');
    else if (response.writableLength <= MOST_UNREAD_BYTES) response.write(text);
    else {
      log.warn(`cut off an event stream of ${JSON.stringify(session.identity.name)}, which was read too slowly`);
      channel.lose('its reader was too slow');
      response.destroy();
    }
  };
  const onEvent = hear(toOperator.event, ({ tag, data }) =>
    send(`tag: ${tag.replace(/[\r\n]/g, ' ')}\ndata: ${dumpJson(dict({ tag, data }))}\n\n`),
  );
  channel.serve(routes(onEvent), null);
  await channel.request(fromUser.listen, tagGlob);
  if (response.closed) return;
  response.once('close', () => channel.lose('its reader has left'));
  send('');
  const pulse = setInterval(send, PULSE_MS, ':\n');
  await channel.closed;
  clearInterval(pulse);
  response.end();
}

/** Named as reactions know them from Salt, such as `X-Github-Event`. */
function headersOf({ req, env }: Exchange): Dict {
  const given = Object.entries({ ...req.header(), 'remote-addr': env.incoming.socket.remoteAddress ?? '' });
  const titled = (name: string): string => name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
  return new Map(
    given.filter(([name]) => !CREDENTIAL_HEADERS.includes(name)).map(([name, value]) => [titled(name), value]),
  );
}
