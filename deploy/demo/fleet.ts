import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, freePortPair } from '../../test/support/ports';

const PATIENCE_MS = 30_000;
const USER = 'demo';

/** A master and its minions on loopback, in a scratch folder. Each daemon has a config folder under its own name. */
export class DemoFleet {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'brine-demo-')));
  readonly daemons: ChildProcess[] = [];
  /** Whoever logs in can run any command as the demo's user, so the password is new each time. */
  readonly login = { user: USER, password: randomBytes(12).toString('hex') };
  #apiPort = 0;

  constructor(readonly commands: string) {}

  /** What a shell needs in order to talk to this fleet's master. */
  get environment(): Record<string, string> {
    return { PATH: `${this.commands}:${process.env.PATH ?? ''}`, SALT_CONFIG_DIR: path.join(this.folder, 'master') };
  }

  async start(tree: string, rolesById: Readonly<Record<string, string>>): Promise<void> {
    fs.cpSync(tree, this.folder, { recursive: true });
    const [publishPort, returnPort] = await freePortPair();
    this.#apiPort = await freePort();
    this.#launch('master', 'master', [
      'interface: 127.0.0.1',
      `publish_port: ${publishPort}`,
      `ret_port: ${returnPort}`,
      `file_roots: {base: [${JSON.stringify(path.join(this.folder, 'salt'))}]}`,
      `pillar_roots: {base: [${JSON.stringify(path.join(this.folder, 'pillar'))}]}`,
      `rest_cherrypy: {host: 127.0.0.1, port: ${this.#apiPort}, disable_ssl: True}`,
      'netapi_enable_clients: [local, local_async, local_batch, runner, runner_async, wheel]',
      `sharedsecret: '${this.login.password}'`,
      `external_auth: {sharedsecret: {${USER}: ['.*', '@runner', '@wheel']}}`,
    ]);
    for (const [id, role] of Object.entries(rolesById)) {
      const link = [`master: 127.0.0.1:${returnPort}`, `publish_port: ${publishPort}`];
      this.#launch(id, 'minion', [`id: ${id}`, ...link, `grains: {roles: [${role}]}`]);
    }
    await this.#waitUntil(() => {
      const pending = this.shell('salt-key -l pre', 'pipe').split('\n');
      return Object.keys(rolesById).every((id) => pending.includes(id));
    });
  }

  /** Gives the console's address. */
  async startApi(): Promise<string> {
    const address = `http://127.0.0.1:${this.#apiPort}/console/`;
    this.#spawn('salt-api', path.join(this.folder, 'master'));
    await this.#waitUntil(() =>
      fetch(address, { method: 'HEAD' }).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    return address;
  }

  /** Runs a command line as an operator would type it, and gives its output unless that goes to the terminal. */
  shell(commandLine: string, output: 'inherit' | 'pipe'): string {
    const env = { ...process.env, ...this.environment };
    const { status, stdout } = spawnSync('sh', ['-c', commandLine], { env, stdio: ['ignore', output, 'inherit'] });
    if (status !== 0) throw new Error(`this command failed: ${commandLine}`);
    return output === 'pipe' ? stdout.toString() : '';
  }

  async remove(): Promise<void> {
    const running = this.daemons.filter((daemon) => daemon.kill());
    await Promise.all(running.map((daemon) => once(daemon, 'exit')));
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  #launch(name: string, role: 'master' | 'minion', settings: string[]): void {
    const home = path.join(this.folder, name);
    fs.mkdirSync(home);
    fs.writeFileSync(path.join(home, role), [`root_dir: ${JSON.stringify(home)}`, ...settings, ''].join('\n'));
    this.#spawn(`salt-${role}`, home);
  }

  #spawn(command: string, home: string): void {
    const log = fs.openSync(path.join(home, 'console.log'), 'a');
    this.daemons.push(
      spawn(path.join(this.commands, command), ['-c', home], { stdio: ['ignore', log, log], detached: true }),
    );
    fs.closeSync(log);
  }

  async #waitUntil(isReady: () => boolean | Promise<boolean>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (Date.now() < deadline) {
      if (this.daemons.some((daemon) => daemon.exitCode !== null)) break;
      if (await isReady()) return;
      await sleep(50);
    }
    throw new Error(`the fleet did not start:\n${this.shell('cat "$SALT_CONFIG_DIR"/../*/console.log', 'pipe')}`);
  }
}
