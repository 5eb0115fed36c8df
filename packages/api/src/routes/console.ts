import { serveStatic } from '@hono/node-server/serve-static';
import type { Next } from 'hono';
import type { ApiParts, App, Exchange } from '../parts';

const PREFIX = '/console';

/** The console's files hold no data, so they need no login. Each of its views has an address, and all get one page. */
export function addConsole(app: App, { consoleFolder }: ApiParts): void {
  const askAgain = (exchange: Exchange, next: Next): Promise<void> => {
    exchange.header('Cache-Control', 'no-cache');
    return next();
  };
  app.get('/', async (exchange, next) =>
    exchange.req.header('Accept')?.includes('text/html') ? exchange.redirect(`${PREFIX}/`) : next(),
  );
  app.get(
    `${PREFIX}/*`,
    askAgain,
    serveStatic({ root: '/', rewriteRequestPath: (path) => consoleFolder + path.slice(PREFIX.length) }),
    serveStatic({ path: `${consoleFolder}/index.html` }),
  );
}
