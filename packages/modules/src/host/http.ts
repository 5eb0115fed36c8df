import type { IncomingMessage } from 'node:http';
import { BrineError, describeError, type Dict } from '@brine/core';
import { trustedAuthorities } from './authorities';

const MOST_REDIRECTS = 10;
const SILENCE_SECONDS = 60;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface HttpRequest {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | undefined;
  readonly verifySsl: boolean;
  /** The file of the certificates to trust, in place of the system's. */
  readonly caBundle?: string | undefined;
  readonly signal: AbortSignal;
}

/** The server gave no answer, or not the one asked for. Another may do better. */
export class UnavailableError extends BrineError {}

export function configuredBundle(opts: Dict): string | undefined {
  const bundle = opts.get('ca_bundle');
  return typeof bundle === 'string' && bundle !== '' ? bundle : undefined;
}

export function isHttpUrl(address: string): boolean {
  return /^https?:\/\//i.test(address);
}

/** An address as a message may show it. */
export function withoutCredentials(url: string): string {
  // A slash in a password that was not escaped spoils the address, and must not get the password shown.
  return url.replace(URL.canParse(url) ? /^([\w+]+:\/\/)[^/]*@/ : /^([\w+]+:\/\/).*@/s, '$1');
}

/** Sends a request and follows its redirects. The caller reads the response, or destroys it. */
export async function sendRequest(first: HttpRequest): Promise<IncomingMessage> {
  let request = first;
  try {
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const response = await exchange(request);
      const { statusCode = 0, headers } = response;
      if (!REDIRECTS.includes(statusCode) || headers.location === undefined) return response;
      response.destroy();
      request = redirected(request, statusCode, new URL(headers.location, request.url));
    }
    throw new BrineError(`it redirects more than ${MOST_REDIRECTS} times`);
  } catch (cause) {
    throw new UnavailableError(`${withoutCredentials(first.url)} cannot be fetched: ${describeError(cause)}`, {
      cause,
    });
  }
}

async function exchange(request: HttpRequest): Promise<IncomingMessage> {
  const { url, method, headers, body, verifySsl, caBundle, signal } = request;
  const isSecure = /^https:/i.test(url);
  // Loaded on first use: most runs fetch nothing, and TLS is slow to load.
  const client = isSecure ? await import('node:https') : await import('node:http');
  const ca = isSecure && verifySsl ? trustedAuthorities(caBundle) : undefined;
  const options = { method, signal, agent: false, ca, rejectUnauthorized: verifySsl, timeout: SILENCE_SECONDS * 1000 };
  return new Promise((answer, fail) => {
    const sent = client.request(url, { ...options, headers: { 'user-agent': 'Brine', ...headers } }, answer);
    sent.on('timeout', () => sent.destroy(new BrineError(`the server was silent for ${SILENCE_SECONDS} seconds`)));
    sent.on('error', fail).end(body);
  });
}

function redirected(request: HttpRequest, status: number, target: URL): HttpRequest {
  // Headers may hold a token that is meant for one server only.
  const headers = target.origin === new URL(request.url).origin ? request.headers : {};
  const next = { ...request, url: target.href, headers };
  return status >= 307 || request.method === 'HEAD' ? next : { ...next, method: 'GET', body: undefined };
}
