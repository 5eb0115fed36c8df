import fs from 'node:fs';
import { KeyFiles } from '@brine/transport';
import { Fleet, type FleetOptions } from './fleet';
import { freePortPair } from './ports';
import type { Finished } from './programs';

type Settings = Readonly<Record<string, unknown>>;

export const MASTERS = ['master', 'master2'] as const;
export type MasterName = (typeof MASTERS)[number];

const PKI_DIR = 'etc/salt/pki/master';

/** A fleet with two masters that hold one key, serve the same roots and share the store at `url`. */
export class Cluster {
  private constructor(
    readonly fleet: Fleet,
    private readonly ports: Readonly<Record<MasterName, readonly [publish: number, ret: number]>>,
    private readonly settings: Settings,
  ) {}

  /** Lays it out, and starts nothing. */
  static async create(url: string, options: FleetOptions = {}): Promise<Cluster> {
    const fleet = await Fleet.create(options);
    const ports = { master: [fleet.publishPort, fleet.returnPort] as const, master2: await freePortPair() };
    const cluster = new Cluster(fleet, ports, { store: url, ...options.master });
    for (const name of MASTERS) cluster.configureMaster(name);
    new KeyFiles(fleet.path('master', PKI_DIR)).own('master');
    fs.cpSync(fleet.path('master', PKI_DIR), fleet.path('master2', PKI_DIR), { recursive: true });
    return cluster;
  }

  configureMaster(name: MasterName, settings: Settings = {}): void {
    const [publish_port, ret_port] = this.ports[name];
    const own = { id: name, interface: '127.0.0.1', publish_port, ret_port, auto_accept: true };
    this.fleet.configure(name, 'master', { ...own, ...this.fleet.roots, ...this.settings, ...settings });
  }

  returnPortOf(name: MasterName): number {
    return this.ports[name][1];
  }

  /** The settings of a minion that knows these masters, and prefers them in this order. */
  minionOf(...names: [MasterName, ...MasterName[]]): Settings {
    const master = names.map((name) => `127.0.0.1:${this.returnPortOf(name)}`);
    const [publish_port, master_port] = this.ports[names[0]];
    return { master, publish_port, master_port, recon_default: 100, recon_max: 500 };
  }

  async startMasters(): Promise<void> {
    await Promise.all(MASTERS.map((name) => this.fleet.startMaster(name)));
  }

  run(name: MasterName, command: string, ...args: string[]): Promise<Finished> {
    return this.fleet.start(command, name, args).finished;
  }

  json(name: MasterName, command: string, ...args: string[]): Promise<unknown> {
    return this.fleet.jsonOn(name, command, ...args);
  }
}
