import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from '@brine/transport';
import type { Fleet } from '../support/fleet';
import { startToolProcess, type ToolProcess } from '../support/tool-process';
import { toCrowd } from './messages';

/** A minion takes four descriptors and three of ZeroMQ's sockets. */
const MINIONS_A_PROCESS = 1250;
const PATIENCE_MS = 300_000;
const POLL_MS = 50;

export interface SimulatorOptions {
  readonly count: number;
  /** The ids are this and a number from 0. Give each simulator of a fleet its own. */
  readonly name?: string;
  /** Minion settings, such as the ports of another master. */
  readonly settings?: Readonly<Record<string, unknown>>;
}

/** Many minions of a fleet in a few processes. README.md says what is real about them. */
export class Simulator {
  private constructor(
    readonly ids: readonly string[],
    private readonly processes: readonly ToolProcess[],
  ) {}

  /** Makes the minions, which do not yet connect. */
  static async start(fleet: Fleet, { count, name = 'sim', settings }: SimulatorOptions): Promise<Simulator> {
    fleet.configureMinion(name, settings);
    const ids = Array.from({ length: count }, (_, number) => `${name}${number}`);
    const processes = Array.from({ length: Math.ceil(count / MINIONS_A_PROCESS) }, () =>
      startToolProcess('test/simulator/crowd.ts'),
    );
    const simulator = new Simulator(ids, processes);
    const created = processes.map(({ channel }, index) => {
      const share = ids.slice(index * MINIONS_A_PROCESS, (index + 1) * MINIONS_A_PROCESS);
      return channel.request(toCrowd.create, { configDir: fleet.path(name), ids: share });
    });
    try {
      await Promise.all(created);
      return simulator;
    } catch (error) {
      await simulator.stop();
      throw error;
    }
  }

  /** All dial at once, and from then on connect again as a daemon does. Resolves when all are ready for jobs. */
  async connect(): Promise<void> {
    await this.#askAll(toCrowd.connect);
    await this.untilConnected(this.ids.length);
  }

  /** Resolves when exactly so many are connected. */
  async untilConnected(wanted: number): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const connected = (await this.#askAll(toCrowd.countConnected)).reduce((sum, each) => sum + each, 0);
      if (connected === wanted) return;
      if (Date.now() > deadline) throw new Error(`${connected} simulated minions are connected, not ${wanted}`);
      await sleep(POLL_MS);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.stop()));
  }

  #askAll<Reply>(message: Request<null, Reply>): Promise<Reply[]> {
    return Promise.all(this.processes.map(({ channel }) => channel.request(message, null)));
  }
}
