import type { Fleet } from './fleet';
import { freePort } from './ports';
import type { Program } from './programs';
import { waitFor } from './wait';

type Settings = Readonly<Record<string, unknown>>;

/** Every user's password. */
export const SHARED_SECRET = 'open sesame';
export const EVERY_RIGHT = ['.*', '@runner', '@wheel'];

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  /** Parsed, if it is JSON. */
  readonly body: unknown;
}

/** `salt-api` beside a fleet's master, on loopback and without TLS. */
export class Api {
  readonly url: string;
  #daemon: Program | undefined;

  private constructor(readonly port: number) {
    this.url = `http://127.0.0.1:${port}`;
  }

  static async create(): Promise<Api> {
    return new Api(await freePort());
  }

  /** For the master's config. `users` holds each one's access list. */
  settings(users: Readonly<Record<string, readonly unknown[]>>, server: Settings = {}): Settings {
    return {
      rest_cherrypy: { host: '127.0.0.1', port: this.port, disable_ssl: true, ...server },
      netapi_enable_clients: ['local', 'local_async', 'local_batch', 'runner', 'runner_async', 'wheel'],
      sharedsecret: SHARED_SECRET,
      external_auth: { sharedsecret: users },
    };
  }

  get log(): string {
    return this.#daemon?.stderr ?? '';
  }

  /** Starts it with the config folder `name`, and waits until it listens. */
  async start(fleet: Fleet, name = 'master'): Promise<void> {
    const daemon = (this.#daemon = fleet.start('salt-api', name, ['-l', 'info']));
    await waitFor('salt-api to listen', () => {
      if (!daemon.isRunning) throw new Error(`salt-api stopped:\n${daemon.stderr}`);
      return daemon.stderr.includes('listening for');
    });
  }

  async stop(): Promise<void> {
    await this.#daemon?.stop();
  }

  async request(path: string, init?: RequestInit): Promise<Answer> {
    const response = await fetch(this.url + path, { redirect: 'manual', ...init });
    const { status, headers } = response;
    const body: unknown = await (headers.get('Content-Type') === 'application/json'
      ? response.json()
      : response.text());
    return { status, headers, body };
  }

  /** Posts `body` as JSON, or with none makes a GET. */
  send(token: string | undefined, path: string, body?: unknown): Promise<Answer> {
    const headers = { 'Content-Type': 'application/json', ...(token !== undefined && { 'X-Auth-Token': token }) };
    return this.request(
      path,
      body === undefined ? { headers } : { method: 'POST', headers, body: JSON.stringify(body) },
    );
  }

  /** Gives the token. */
  async logIn(username: string, password = SHARED_SECRET, eauth = 'sharedsecret'): Promise<string> {
    const { headers, body } = await this.send(undefined, '/login', { username, password, eauth });
    const token = headers.get('X-Auth-Token');
    if (token === null) throw new Error(`${username} could not log in: ${JSON.stringify(body)}`);
    return token;
  }
}

export interface HeardEvent {
  readonly tag: string;
  readonly data: unknown;
}

/** One reader of `/events`. */
export class EventStream {
  text = '';
  /** Resolves when the stream has ended, in whatever way. */
  readonly ended: Promise<unknown>;

  private constructor(
    body: ReadableStream<Uint8Array>,
    private readonly stopper: AbortController,
  ) {
    const collector = new WritableStream<string>({ write: (text) => void (this.text += text) });
    this.ended = body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(collector)
      .catch(() => undefined);
  }

  static async open(api: Api, token: string, query = ''): Promise<EventStream> {
    const stopper = new AbortController();
    const { status, body } = await fetch(`${api.url}/events${query}`, {
      headers: { 'X-Auth-Token': token },
      signal: stopper.signal,
    });
    if (status !== 200 || !body) throw new Error(`/events gave ${status}`);
    return new EventStream(body, stopper);
  }

  get events(): HeardEvent[] {
    return [...this.text.matchAll(/^tag: (.*)\ndata: (.*)\n\n/gm)].map(([, tag = '', json = '']) => {
      const sent: unknown = JSON.parse(json);
      return { tag, data: sent instanceof Object && 'data' in sent ? sent.data : undefined };
    });
  }

  heard(tag: string): Promise<HeardEvent> {
    return waitFor(`the event ${tag}`, () => this.events.find((event) => event.tag === tag));
  }

  close(): void {
    this.stopper.abort();
  }
}
