import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePortPair } from './ports';
import { builtCommands, Program, type Finished, type ProgramOptions } from './programs';
import { removeFolder, scratchFolder, writeFiles } from './scratch';
import { waitFor } from './wait';

type Settings = Readonly<Record<string, unknown>>;

const QUIET_MS = 2000;

export interface FleetOptions {
  /** The folder of the commands, which may be Salt's. */
  readonly commands?: string;
  readonly master?: Settings;
  /** Of the daemons. Tests read their logs, so it is `info` unless given. */
  readonly logLevel?: string;
  /** Files under the fleet's folder: `salt/...` is the file root and `pillar/...` the pillar root. */
  readonly files?: Readonly<Record<string, string>>;
}

/** A master and minions on loopback, in a scratch folder. Each daemon has a name, and a config folder of that name. */
export class Fleet {
  readonly folder = scratchFolder();
  readonly #daemons = new Map<string, Program>();
  readonly #commands: string;
  readonly #logLevel: string;

  private constructor(
    readonly publishPort: number,
    readonly returnPort: number,
    { commands = builtCommands, logLevel = 'info', master, files = {} }: FleetOptions,
  ) {
    this.#commands = commands;
    this.#logLevel = logLevel;
    writeFiles(this.folder, files);
    this.configure('master', 'master', {
      interface: '127.0.0.1',
      ret_port: returnPort,
      auto_accept: true,
      ...this.roots,
      ...master,
    });
  }

  /** Lays the fleet out, and starts nothing. */
  static async create(options: FleetOptions = {}): Promise<Fleet> {
    return new Fleet(...(await freePortPair()), options);
  }

  get roots(): Settings {
    return { file_roots: { base: [this.path('salt')] }, pillar_roots: { base: [this.path('pillar')] } };
  }

  path(...parts: string[]): string {
    return path.join(this.folder, ...parts);
  }

  write(files: Readonly<Record<string, string>>): void {
    writeFiles(this.folder, files);
  }

  /** The text of a file under the fleet's folder, or undefined if there is none. */
  read(file: string): string | undefined {
    return fs.existsSync(this.path(file)) ? fs.readFileSync(this.path(file), 'utf8') : undefined;
  }

  configure(name: string, role: 'master' | 'minion', settings: Settings): void {
    const common = { root_dir: this.path(name), user: os.userInfo().username, publish_port: this.publishPort };
    // JSON is YAML.
    writeFiles(this.folder, { [`${name}/${role}`]: JSON.stringify({ ...common, ...settings }) });
  }

  configureMinion(name: string, settings: Settings = {}): void {
    this.configure(name, 'minion', { id: name, master: '127.0.0.1', master_port: this.returnPort, ...settings });
  }

  /** Starts the daemon of that name, without waiting for it. A master's name begins with `master`. */
  launch(name: string, options?: ProgramOptions): Program {
    const daemon = this.start(
      name.startsWith('master') ? 'salt-master' : 'salt-minion',
      name,
      ['-l', this.#logLevel],
      options,
    );
    this.#daemons.set(name, daemon);
    return daemon;
  }

  daemon(name: string): Program {
    const daemon = this.#daemons.get(name);
    if (!daemon) throw new Error(`${name} was never started`);
    return daemon;
  }

  async startMaster(name = 'master', options?: ProgramOptions): Promise<void> {
    this.launch(name, options);
    await this.#waitWhileRunning(
      name,
      'listening for minions',
      () => this.start('salt-run', name, ['jobs.active']).finished,
    );
  }

  /** Starts the minions, and waits until each answers. */
  async startMinions(minions: Readonly<Record<string, Settings>>): Promise<void> {
    for (const [name, settings] of Object.entries(minions)) {
      this.configureMinion(name, settings);
      this.launch(name);
    }
    for (const name of Object.keys(minions)) await this.waitForMinion(name);
  }

  waitForMinion(name: string): Promise<void> {
    return this.#waitWhileRunning(name, `${name} has connected`, () => this.salt(name, 'test.ping'));
  }

  async waitForLog(name: string, text: string): Promise<void> {
    await waitFor(`'${text}' in the log of ${name}`, () => this.daemon(name).stderr.includes(text));
  }

  /** Starts a command with the config folder of the daemon `name`. */
  start(command: string, name: string, args: readonly string[], options?: ProgramOptions): Program {
    return new Program(path.join(this.#commands, command), ['-c', this.path(name), ...args], options);
  }

  /** Runs one of the operator's commands on the master. */
  run(command: string, ...args: string[]): Promise<Finished> {
    return this.start(command, 'master', args).finished;
  }

  salt(...args: string[]): Promise<Finished> {
    return this.run('salt', ...args);
  }

  saltCall(name: string, ...args: string[]): Promise<Finished> {
    return this.start('salt-call', name, args).finished;
  }

  /** What a command on the master prints as one JSON value. */
  json(command: string, ...args: string[]): Promise<unknown> {
    return this.jsonOn('master', command, ...args);
  }

  async jsonOn(master: string, command: string, ...args: string[]): Promise<unknown> {
    const flags = ['--out=json', ...(command === 'salt' ? ['--static'] : [])];
    const { stdout, stderr } = await this.start(command, master, [...flags, ...args]).finished;
    try {
      return JSON.parse(stdout);
    } catch {
      throw new Error(`${command} ${args.join(' ')} printed no JSON:\n${stdout}${stderr}`);
    }
  }

  async remove(): Promise<void> {
    await Promise.all([...this.#daemons.values()].map((daemon) => daemon.stop()));
    removeFolder(this.folder);
  }

  /** A probe is a process, which slows the daemon that it waits for. So at first none is tried until `sign` is in a log. */
  async #waitWhileRunning(name: string, sign: string, probe: () => Promise<Finished>): Promise<void> {
    const quietUntil = Date.now() + QUIET_MS;
    const isSignalled = () => [...this.#daemons.values()].some(({ stderr }) => stderr.includes(sign));
    await waitFor(`${name} to answer`, async () => {
      if (!this.daemon(name).isRunning) throw new Error(`${name} stopped:\n${this.daemon(name).stderr}`);
      return (isSignalled() || Date.now() > quietUntil) && (await probe()).code === 0;
    });
  }
}
