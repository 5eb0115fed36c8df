import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import * as z from 'zod/mini';

const UNREACHABLE = 0;

export class ApiFault extends Error {
  constructor(
    reason: string,
    readonly status?: number,
  ) {
    super(reason);
  }

  /** Whether the same request may succeed later. */
  get isPassing(): boolean {
    return this.status === UNREACHABLE || (this.status ?? 0) >= 500;
  }
}

export function faultOf(error: unknown): ApiFault {
  return error instanceof ApiFault ? error : new ApiFault(error instanceof Error ? error.message : String(error));
}

const answered = <T>(schema: z.ZodMiniType<T>) => z.object({ return: z.tuple([schema]) });
const loggedInSchema = answered(z.object({ user: z.string() }));
const loggedOutSchema = z.object({ eauth: z.array(z.string()) });
const calledSchema = answered(z.object({ data: z.object({ success: z.boolean(), return: z.unknown() }) }));
const startedSchema = answered(z.object({ jid: z.optional(z.string()) }));

type Fields = Readonly<Record<string, unknown>>;
export type Visitor = { readonly user: string } | { readonly logins: readonly string[] };

/** salt-api, as any client sees it. The token stays in a cookie that no script can read. */
export class Api {
  constructor(private readonly onTokenEnded: () => void) {}

  async visitor(): Promise<Visitor> {
    const answer = read(z.union([loggedInSchema, loggedOutSchema]), await send('/login'));
    return 'eauth' in answer ? { logins: answer.eauth } : answer.return[0];
  }

  async logIn(credentials: Fields): Promise<void> {
    await send('/login', credentials);
  }

  async logOut(): Promise<void> {
    await this.#post('/logout', {});
  }

  runner<T>(fun: string, kwarg: Fields, schema: z.ZodMiniType<T>, signal?: AbortSignal): Promise<T> {
    return this.#onMaster({ client: 'runner', fun, kwarg }, schema, signal);
  }

  wheel<T>(fun: string, kwarg: Fields, schema: z.ZodMiniType<T>, signal?: AbortSignal): Promise<T> {
    return this.#onMaster({ client: 'wheel', fun, kwarg }, schema, signal);
  }

  /** Gives the job's id. */
  async start(job: Fields): Promise<string> {
    const [{ jid }] = read(startedSchema, await this.#post('/', { ...job, client: 'local_async' })).return;
    if (jid === undefined) throw new ApiFault('no minion matches the target');
    return jid;
  }

  async #onMaster<T>(call: Fields, schema: z.ZodMiniType<T>, signal: AbortSignal | undefined): Promise<T> {
    const [{ data }] = read(calledSchema, await this.#post('/', { ...call, full_return: true }, signal)).return;
    if (!data.success) throw new ApiFault(String(data.return).replace(/^ERROR: /, ''));
    return read(schema, data.return);
  }

  async #post(path: string, body: Fields, signal?: AbortSignal): Promise<unknown> {
    try {
      return await send(path, body, signal);
    } catch (error) {
      if (faultOf(error).status === 401) this.onTokenEnded();
      throw error;
    }
  }
}

async function send(path: string, body?: Fields, signal?: AbortSignal): Promise<unknown> {
  const headers = { Accept: 'application/json', 'Content-Type': 'application/json' };
  const request = { headers, signal, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
  const response = await fetch(path, request).catch(() => {
    throw new ApiFault('salt-api cannot be reached', UNREACHABLE);
  });
  const { ok, status } = response;
  // A proxy's error page is not JSON.
  const answer: unknown = await response.json().catch(() => undefined);
  if (ok) return answer;
  const reason = z.object({ return: z.string() }).safeParse(answer).data?.return;
  throw new ApiFault(reason ?? `the server answered with the status ${status}`, status);
}

function read<T>(schema: z.ZodMiniType<T>, answer: unknown): T {
  const checked = schema.safeParse(answer);
  if (checked.success) return checked.data;
  throw new ApiFault('the answer is not what this page expects. If Brine was upgraded, reload the page');
}

export const ApiContext = createContext<Api | undefined>(undefined);

export function useApi(): Api {
  const api = useContext(ApiContext);
  if (!api) throw new Error('this view is outside the app');
  return api;
}
