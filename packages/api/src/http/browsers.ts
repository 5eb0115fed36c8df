import type { Next } from 'hono';
import type { Exchange } from '../parts';
import { HttpFault } from './fault';

const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = Object.entries({
  'Content-Security-Policy': CONTENT_POLICY,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
});

/** Confines what a page of ours may load, and lets another site's page do nothing but link to the console. */
export async function guardBrowsers(exchange: Exchange, next: Next): Promise<void> {
  const { req, env } = exchange;
  for (const [name, value] of HEADERS) env.outgoing.setHeader(name, value);
  const isLink = req.method === 'GET' && /^\/(console(\/|$)|$)/.test(req.path);
  if (!isLink && isFromAnotherSite(exchange)) throw new HttpFault(403, "a request from another site's page is refused");
  await next();
}

/** A page cannot forge either header, and a script that is no browser sends neither. */
function isFromAnotherSite({ req }: Exchange): boolean {
  const [site, origin] = [req.header('Sec-Fetch-Site'), req.header('Origin')];
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  return origin !== undefined && URL.parse(origin)?.host !== req.header('Host');
}
