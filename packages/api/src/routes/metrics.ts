import { dict } from '@brine/core';
import { fromApi, fromUser, type Identity, type Metric } from '@brine/transport';
import { auth } from 'hono/utils/basic-auth';
import { logIn, sessionOf, tokenOf } from '../auth/callers';
import { faultOf } from '../master';
import type { ApiParts, App, Exchange } from '../parts';

const EXPOSITION = { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8', 'Cache-Control': 'no-store' };

export function addMetrics(app: App, parts: ApiParts): void {
  const { settings, master, tokens } = parts;

  /** Prometheus cannot log in for a token, but it can send a password each time. */
  async function scraperOf(exchange: Exchange): Promise<Identity> {
    const basic = auth(exchange.req.raw);
    if (!basic) return sessionOf(tokenOf(exchange), tokens).identity;
    const [first] = settings.logins.keys();
    return logIn(dict({ ...basic, eauth: exchange.req.query('eauth') ?? first }), exchange, parts);
  }

  async function read(exchange: Exchange): Promise<Metric[]> {
    if (settings.rest_cherrypy.metrics_disable_auth)
      return master.asItself((own) => own.request(fromApi.metrics, null));
    const answer = await master.as(await scraperOf(exchange), (channel) => channel.request(fromUser.metrics, null));
    if (answer.kind === 'refused') throw faultOf(answer);
    return answer.metrics;
  }

  app.get('/metrics', async (exchange) => exchange.body((await read(exchange)).map(expose).join(''), 200, EXPOSITION));
}

function expose({ name, type, help, samples }: Metric): string {
  const lines = samples.map(({ suffix = '', labels = [], value }) => {
    const pairs = [...labels].map(([label, text]) => `${label}=${JSON.stringify(text)}`).join(',');
    return `brine_${name}${suffix}${pairs && `{${pairs}}`} ${value}\n`;
  });
  return `# HELP brine_${name} ${help}\n# TYPE brine_${name} ${type}\n${lines.join('')}`;
}
