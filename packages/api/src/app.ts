import { describeError } from '@brine/core';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { guardBrowsers } from './http/browsers';
import { HttpFault } from './http/fault';
import { replyWithFault } from './http/reply';
import type { ApiParts, App, Exchange } from './parts';
import { addCallRoutes } from './routes/calls';
import { addConsole } from './routes/console';
import { addEventRoutes } from './routes/events';
import { addLoginRoutes } from './routes/logins';
import { addMetrics } from './routes/metrics';

export function createApp(parts: ApiParts): App {
  const { max_request_body_size: maxSize } = parts.settings.rest_cherrypy;
  const app: App = new Hono({ strict: false });
  app.use(guardBrowsers);
  app.post(
    '*',
    bodyLimit({
      maxSize,
      onError() {
        throw new HttpFault(413, `the body is over the limit of ${maxSize} bytes`, {
          headers: { Connection: 'close' },
        });
      },
    }),
  );
  addConsole(app, parts);
  addLoginRoutes(app, parts);
  addCallRoutes(app, parts);
  addEventRoutes(app, parts);
  addMetrics(app, parts);

  app.notFound((exchange: Exchange) => replyWithFault(exchange, describeMiss(app, exchange.req.path)));
  app.onError((error, exchange: Exchange) => {
    if (error instanceof HttpFault) return replyWithFault(exchange, error);
    parts.log.error(`an internal error: ${error.stack ?? describeError(error)}`);
    return replyWithFault(exchange, new HttpFault(500, "an internal error, which is in the API's log"));
  });
  return app;
}

function describeMiss(app: App, path: string): HttpFault {
  const isServed = (method: string) => app.router.match(method, path)[0].some(([[, route]]) => route.path !== '/*');
  const methods = ['GET', 'POST'].filter(isServed).join(', ');
  if (methods === '') return new HttpFault(404, 'there is no such route');
  return new HttpFault(405, `this route takes only ${methods}`, { headers: { Allow: methods } });
}
