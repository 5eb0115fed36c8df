import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import type { ApiSettings, ServerSettings } from '@brine/config';
import { BrineError, describeError, type Logger } from '@brine/core';
import { getRequestListener } from '@hono/node-server';
import { createApp } from './app';
import { Doorkeeper } from './auth/doorkeeper';
import { Tokens } from './auth/tokens';
import { Master } from './master';

export interface ApiSetup {
  readonly settings: ApiSettings;
  /** The console's files. */
  readonly consoleFolder: string;
  readonly log: Logger;
}

/** These bound how long a request may take to arrive. Its answer takes as long as its job. */
const PATIENCE = {
  headersTimeout: 20_000,
  requestTimeout: 60_000,
  connectionsCheckingInterval: 5000,
  keepAliveTimeout: 65_000,
};
const MOST_CONNECTIONS = 4096;

/** Starts `salt-api`. The master need not be running. */
export async function startApi({ settings, consoleFolder, log }: ApiSetup): Promise<{ stop(): Promise<void> }> {
  const { host, port, disable_ssl } = settings.rest_cherrypy;
  const master = new Master(settings.sock_dir);
  const tokens = Tokens.open(path.join(settings.cachedir, 'brine', 'tokens'), settings.token_expire, log);
  const doorkeeper = new Doorkeeper(settings.logins, log);
  const listener = getRequestListener(createApp({ settings, master, tokens, doorkeeper, consoleFolder, log }).fetch);

  const server = disable_ssl ? http.createServer(PATIENCE) : secureServer(settings.rest_cherrypy);
  server.maxConnections = MOST_CONNECTIONS;
  server.on(
    'request',
    (request: http.IncomingMessage, response: http.ServerResponse) => void listener(request, response),
  );
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new BrineError(`cannot listen on ${host}, port ${port}: ${describeError(error)}`);
  });
  server.on('error', (error) => log.error(`cannot take a connection: ${describeError(error)}`));
  log.info(`listening for ${disable_ssl ? 'HTTP' : 'HTTPS'} on ${host}, port ${port}`);
  return {
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function secureServer({ ssl_crt = '', ssl_key = '', ssl_chain }: ServerSettings): https.Server {
  const read = (file: string): string => fs.readFileSync(file, 'utf8');
  try {
    const cert = [ssl_crt, ssl_chain ?? []].flat().map(read).join('\n');
    return https.createServer({ ...PATIENCE, handshakeTimeout: PATIENCE.headersTimeout, cert, key: read(ssl_key) });
  } catch (error) {
    throw new BrineError(`cannot use the certificate ${ssl_crt} with the key ${ssl_key}: ${describeError(error)}`);
  }
}
