import { isList } from '@brine/core';
import { ConnectionLostError, MasterDownError } from '@brine/transport';
import { Fleet } from '../support/fleet';
import { LinkProxy } from '../support/link-proxy';
import { Operator } from '../support/operator';
import type { Program } from '../support/programs';
import { waitFor } from '../support/wait';
import type { Dice } from './dice';

/** A link is given up after four of these without a sign of life. */
export const PULSE_MS = 250;

/** One process of a daemon. */
export interface Life {
  readonly name: string;
  readonly program: Program;
  wasStopped: boolean;
}

/** Real daemons, with each minion behind a proxy. Nothing else in this folder knows how many masters there are. */
export class Rig {
  readonly minions = ['web1', 'web2', 'db1'];
  readonly lives: Life[] = [];
  readonly #links = new Map<string, LinkProxy>();

  private constructor(
    readonly fleet: Fleet,
    /** The `ret_port` of each master, by its name. */
    private readonly ports: ReadonlyMap<string, number>,
  ) {}

  static async create(): Promise<Rig> {
    const fleet = await Fleet.create({ master: { heartbeat_interval: PULSE_MS / 1000 } });
    return new Rig(fleet, new Map([['master', fleet.returnPort]]));
  }

  get masters(): string[] {
    return [...this.ports.keys()];
  }

  async start(dice: Dice): Promise<void> {
    for (const name of this.minions) {
      const link = await LinkProxy.open(() => dice.pick([...this.ports.values()]));
      this.#links.set(name, link);
      this.fleet.configureMinion(name, { master_port: link.port, recon_default: 100, recon_max: 300 });
    }
    for (const name of [...this.masters, ...this.minions]) this.launch(name);
    await this.waitForEveryone();
  }

  link(minion: string): LinkProxy {
    const link = this.#links.get(minion);
    if (!link) throw new Error(`${minion} has no link`);
    return link;
  }

  launch(name: string): void {
    this.lives.push({ name, program: this.fleet.launch(name), wasStopped: false });
  }

  async stop(name: string, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const daemon = this.fleet.daemon(name);
    for (const life of this.lives) if (life.program === daemon) life.wasStopped = daemon.isRunning;
    await daemon.stop(signal);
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

  async waitForEveryone(): Promise<void> {
    await waitFor('every minion to answer', async () => {
      const up = (await this.operate((operator) => operator.run('manage.status')))?.get('up');
      return up !== undefined && isList(up) && up.length === this.minions.length;
    });
  }

  async remove(): Promise<void> {
    await Promise.all(this.lives.map(({ program }) => program.stop('SIGKILL')));
    for (const link of this.#links.values()) link.close();
    await this.fleet.remove();
  }
}

function ignoring(kind: new (message: string) => Error): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof kind && !error.message.includes('a message was refused')) return undefined;
    throw error;
  };
}
