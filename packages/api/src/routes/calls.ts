import { API_CLIENTS } from '@brine/config';
import { dict, isDict, str, traverse, type Dict, type Value } from '@brine/core';
import type { Identity } from '@brine/transport';
import { logIn, sessionOf, tokenOf } from '../auth/callers';
import { readOrder } from '../calls/order';
import { perform } from '../calls/perform';
import { readMappings } from '../http/body';
import { HttpFault } from '../http/fault';
import { reply } from '../http/reply';
import type { ApiParts, App, Exchange } from '../parts';

/** `/` and `/run` take any call. The other routes are short for one. */
export function addCallRoutes(app: App, parts: ApiParts): void {
  const { settings, master, tokens } = parts;
  const userOf = (exchange: Exchange): Identity => sessionOf(tokenOf(exchange), tokens).identity;

  /** Nothing runs unless every call is well formed. After that, a fault says what the calls before it gave. */
  async function run(calls: readonly (readonly [Dict, Identity])[]): Promise<Value[]> {
    const orders = calls.map(([given, identity]) => ({ order: readOrder(given, settings), identity }));
    const returns: Value[][] = [];
    try {
      for (const { order, identity } of orders) returns.push(await perform(order, identity, master));
    } catch (error) {
      if (error instanceof HttpFault && returns.length > 0) error.details.set('completed', returns.flat());
      throw error;
    }
    return returns.flat();
  }

  async function runBody(exchange: Exchange, overrides: Dict = dict()): Promise<Value[]> {
    const identity = userOf(exchange);
    return run((await readMappings(exchange)).map((given) => [new Map([...given, ...overrides]), identity]));
  }

  async function runOne(exchange: Exchange, fields: Parameters<typeof dict>[0]): Promise<Value> {
    const [value = null] = await run([[dict(fields), userOf(exchange)]]);
    return value;
  }

  app.get('/', (exchange) => reply(exchange, dict({ return: 'Welcome', clients: [...API_CLIENTS] })));
  app.post('/', async (exchange) => reply(exchange, dict({ return: await runBody(exchange) })));

  app.post('/run', async (exchange) => {
    const calls: [Dict, Identity][] = [];
    for (const given of await readMappings(exchange)) {
      const hasPassword = given.has('eauth') && !given.has('token');
      const token = given.get('token') ?? exchange.req.header('X-Auth-Token');
      calls.push([given, hasPassword ? await logIn(given, exchange, parts) : sessionOf(token, tokens).identity]);
    }
    return reply(exchange, dict({ return: await run(calls) }));
  });

  app.get('/minions/:id?', async (exchange) => {
    const call = { client: 'local', tgt: exchange.req.param('id') ?? '*', tgt_type: 'glob', fun: 'grains.items' };
    return reply(exchange, dict({ return: [await runOne(exchange, call)] }));
  });
  app.post('/minions', async (exchange) => {
    const started = await runBody(exchange, dict({ client: 'local_async' }));
    const jids = started.flatMap((job) => (isDict(job) ? (job.get('jid') ?? []) : []));
    const links = dict({ jobs: jids.map((jid) => dict({ href: `/jobs/${str(jid)}` })) });
    return reply(exchange, dict({ return: started, _links: links }), 202);
  });

  app.get('/jobs', async (exchange) =>
    reply(exchange, dict({ return: [await runOne(exchange, { client: 'runner', fun: 'jobs.list_jobs' })] })),
  );
  app.get('/jobs/:jid', async (exchange) => {
    const job = await runOne(exchange, { client: 'runner', fun: 'jobs.list_job', jid: exchange.req.param('jid') });
    const results = isDict(job) && !job.has('Error') ? job.get('Result') : undefined;
    if (!isDict(results)) throw new HttpFault(404, 'there is no such job that you may see; it may have been pruned');
    const returns = new Map([...results].map(([minion, result]) => [minion, traverse(result, 'return') ?? null]));
    return reply(exchange, dict({ info: [job], return: [returns] }));
  });

  app.get('/keys/:id?', async (exchange) => {
    const match = exchange.req.param('id');
    const called = await runOne(exchange, { client: 'wheel', fun: match ? 'key.finger' : 'key.list_all', match });
    return reply(exchange, dict({ return: traverse(called, 'data:return') ?? dict() }));
  });
  app.post('/keys', () => {
    throw new HttpFault(501, "a minion's key is made on its own host; accept it with the wheel function key.accept");
  });
}
