import { BrineError } from '@brine/core';
import { ConnectionLostError, MasterDownError } from '@brine/transport';
import { Cluster, MASTERS } from '../support/cluster';
import { Fleet } from '../support/fleet';
import { LinkProxy } from '../support/link-proxy';
import { callOf, Operator } from '../support/operator';
import { Postgres } from '../support/postgres';
import type { Program } from '../support/programs';
import { waitFor } from '../support/wait';

/** A link is given up after four of these without a sign of life. */
export const PULSE_MS = 250;

/** How a master names the cause, in a log or to an operator, when it cannot reach its database. */
export const STORE_IS_AWAY = 'cannot use the store at';

/** One process of a daemon. */
export interface Life {
  readonly name: string;
  readonly program: Program;
  wasStopped: boolean;
  /** The stretches of its log from when the database was broken until the fleet had got over that. */
  readonly outages: { readonly from: number; to?: number }[];
}

/** The way from one minion to one master. */
export interface Link {
  readonly minion: string;
  readonly master: string;
  readonly proxy: LinkProxy;
}

export interface Database {
  readonly server: Postgres;
  /** Both masters reach it through this. */
  readonly proxy: LinkProxy;
}

/** Real daemons, with a proxy between each minion and each master. */
export class Rig {
  readonly minions = ['web1', 'web2', 'db1'];
  readonly lives: Life[] = [];
  readonly links: Link[] = [];
  /** For each master that was killed and stayed down, how long it took until every minion had answered the other. */
  readonly failoversMs: number[] = [];
  #isInOutage = false;

  private constructor(
    readonly fleet: Fleet,
    /** The `ret_port` of each master, by its name. */
    private readonly ports: ReadonlyMap<string, number>,
    private readonly database?: Database,
  ) {}

  static async create(isCluster: boolean): Promise<Rig> {
    const options = { master: { heartbeat_interval: PULSE_MS / 1000 } };
    if (!isCluster) {
      const fleet = await Fleet.create(options);
      return new Rig(fleet, new Map([['master', fleet.returnPort]]));
    }
    const server = await Postgres.create();
    const database = { server, proxy: await LinkProxy.open(() => server.port) };
    const cluster = await Cluster.create(server.url.replace(`:${server.port}/`, `:${database.proxy.port}/`), options);
    return new Rig(cluster.fleet, new Map(MASTERS.map((name) => [name, cluster.returnPortOf(name)])), database);
  }

  get masters(): string[] {
    return [...this.ports.keys()];
  }

  async start(): Promise<void> {
    for (const [index, minion] of this.minions.entries()) {
      const addresses: string[] = [];
      for (const [master, port] of this.ports) {
        const proxy = await LinkProxy.open(() => port);
        this.links.push({ minion, master, proxy });
        addresses.push(`127.0.0.1:${proxy.port}`);
      }
      const master = index % 2 === 0 ? addresses : addresses.toReversed();
      this.fleet.configureMinion(minion, { master, recon_default: 100, recon_max: 300 });
    }
    for (const name of [...this.masters, ...this.minions]) this.launch(name);
    // Until its key is accepted, no target matches a minion.
    for (const minion of this.minions) await this.fleet.waitForLog(minion, 'connected to the master');
    await this.waitForEveryone();
  }

  /** The one that the minion uses, or while it has none, its first. */
  linkOf(minion: string): Link {
    const links = this.links.filter((link) => link.minion === minion);
    const link = links.find(({ proxy }) => proxy.isInUse) ?? links[0];
    if (!link) throw new Error(`${minion} has no link`);
    return link;
  }

  launch(name: string): void {
    const outages = this.#isInOutage ? [{ from: 0 }] : [];
    this.lives.push({ name, program: this.fleet.launch(name), wasStopped: false, outages });
  }

  async stop(name: string, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const daemon = this.fleet.daemon(name);
    for (const life of this.lives) if (life.program === daemon) life.wasStopped = daemon.isRunning;
    await daemon.stop(signal);
  }

  /** Gives the database, to be broken. From now until everyone answers again, the daemons may complain of it. */
  beginOutage(): Database {
    if (!this.database) throw new Error('one master has no database server');
    if (!this.#isInOutage) for (const { outages, program } of this.lives) outages.push({ from: program.stderr.length });
    this.#isInOutage = true;
    return this.database;
  }

  /** Whether a master's answer is one that a present outage of the database explains. */
  isDueToOutage(error: unknown): error is BrineError {
    return this.#isInOutage && error instanceof BrineError && error.message.includes(STORE_IS_AWAY);
  }

  /** Waits for a master that is running. Gives undefined if that one is lost before `act` is done. */
  async operate<T>(act: (operator: Operator) => Promise<T>, masters = this.masters): Promise<T | undefined> {
    const operator = await waitFor('a master', async () => {
      for (const master of masters) {
        const connected = await Operator.connect(this.fleet, master).catch(ignoring(MasterDownError));
        if (connected) return connected;
      }
      return undefined;
    });
    return act(operator)
      .catch(ignoring(ConnectionLostError))
      .finally(() => operator.close());
  }

  async waitForMasters(): Promise<void> {
    for (const master of this.masters) await this.operate(() => Promise.resolve(), [master]);
  }

  /** Resolves when one job, sent through that master, has been run by every minion. */
  async waitForAnswersThrough(master: string): Promise<void> {
    const order = { target: '*', call: callOf('test.ping'), timeoutSeconds: 1 };
    await waitFor(`every minion to answer through ${master}`, async () => {
      const heard = await this.operate((operator) => operator.publish(order), [master]).catch((error: unknown) => {
        if (!this.isDueToOutage(error)) throw error;
      });
      return heard?.endings.filter(([, { outcome }]) => outcome === 'returned').length === this.minions.length;
    });
  }

  async waitForEveryone(): Promise<void> {
    await Promise.all(this.masters.map((master) => this.waitForAnswersThrough(master)));
    this.#isInOutage = false;
    for (const { outages, program } of this.lives) for (const outage of outages) outage.to ??= program.stderr.length;
  }

  async remove(): Promise<void> {
    await Promise.all(this.lives.map(({ program }) => program.stop('SIGKILL')));
    for (const { proxy } of this.links) proxy.close();
    this.database?.proxy.close();
    await this.database?.server.close();
    await this.fleet.remove();
  }
}

function ignoring(kind: new (message: string) => Error): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof kind && !error.message.includes('a message was refused')) return undefined;
    throw error;
  };
}
