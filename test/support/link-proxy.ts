import { once } from 'node:events';
import net from 'node:net';
import { freePort } from './ports';

/** Stands between a minion and its master's `ret_port`, on loopback, and can break the link in both of a network's ways. */
export class LinkProxy {
  /** What the link adds to each round trip. Set it while the link is quiet. */
  latencyMs = 0;
  /** How often the minion has spoken after the master. A pulse counts too. */
  roundTrips = 0;
  /** Called just before bytes go on to the master. After `hangUp` they still do, but no answer comes back. */
  onSend: ((bytes: Buffer, hangUp: () => void) => void) | undefined;
  #hasMasterSpoken = false;
  readonly #server: net.Server;
  readonly #sockets = new Set<net.Socket>();
  /** While the link is stalled, what has been held up. */
  #delayed: (() => void)[] | undefined;

  private constructor(
    readonly port: number,
    masterPort: () => number,
  ) {
    this.#server = net.createServer({ noDelay: true }, (near) => {
      const far = net.connect({ host: '127.0.0.1', port: masterPort(), noDelay: true });
      far.on('data', () => (this.#hasMasterSpoken = true));
      near.on('data', (bytes) => {
        if (this.#hasMasterSpoken) this.roundTrips++;
        this.#hasMasterSpoken = false;
        this.onSend?.(bytes, () => near.destroy());
      });
      this.#relay(near, far);
      this.#relay(far, near);
    });
  }

  /** `masterPort` is asked for each connection. */
  static async open(masterPort: () => number): Promise<LinkProxy> {
    const proxy = new LinkProxy(await freePort(), masterPort);
    await once(proxy.#server.listen(proxy.port, '127.0.0.1'), 'listening');
    return proxy;
  }

  get isInUse(): boolean {
    return this.#sockets.size > 0;
  }

  /** Closes every connection, and drops what was on its way. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Nothing passes from now on, not even the closing of a connection. */
  stall(): void {
    this.#delayed ??= [];
  }

  /** Delivers all that was held up, late. */
  resume(): void {
    const delayed = this.#delayed ?? [];
    this.#delayed = undefined;
    for (const deliver of delayed) deliver();
  }

  close(): void {
    this.#server.close();
    this.cut();
  }

  #relay(from: net.Socket, to: net.Socket): void {
    const pass = (deliver: () => void): void => {
      if (this.#delayed) this.#delayed.push(deliver);
      else if (this.latencyMs > 0) setTimeout(deliver, this.latencyMs / 2);
      else deliver();
    };
    this.#sockets.add(from);
    from.on('error', () => undefined);
    from.on('data', (bytes) => pass(() => to.write(bytes)));
    from.on('close', () => {
      this.#sockets.delete(from);
      pass(() => to.end());
    });
  }
}
