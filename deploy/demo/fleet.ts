import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePortPair } from '../../test/support/ports';

const PATIENCE_MS = 30_000;

/** A master and its minions on loopback, in a scratch folder. Each daemon has a config folder under its own name. */
export class DemoFleet {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'brine-demo-')));
  readonly daemons: ChildProcess[] = [];

  constructor(readonly commands: string) {}

  /** What a shell needs in order to talk to this fleet's master. */
  get environment(): Record<string, string> {
    return { PATH: `${this.commands}:${process.env.PATH ?? ''}`, SALT_CONFIG_DIR: path.join(this.folder, 'master') };
  }

  async start(tree: string, rolesById: Readonly<Record<string, string>>): Promise<void> {
    fs.cpSync(tree, this.folder, { recursive: true });
    const [publishPort, returnPort] = await freePortPair();
    this.#launch('master', 'master', [
      'interface: 127.0.0.1',
      `publish_port: ${publishPort}`,
      `ret_port: ${returnPort}`,
      `file_roots: {base: [${JSON.stringify(path.join(this.folder, 'salt'))}]}`,
      `pillar_roots: {base: [${JSON.stringify(path.join(this.folder, 'pillar'))}]}`,
    ]);
    for (const [id, role] of Object.entries(rolesById)) {
      const link = [`master: 127.0.0.1:${returnPort}`, `publish_port: ${publishPort}`];
      this.#launch(id, 'minion', [`id: ${id}`, ...link, `grains: {roles: [${role}]}`]);
    }
    await this.#waitForKeys(Object.keys(rolesById));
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
    const log = fs.openSync(path.join(home, 'console.log'), 'a');
    this.daemons.push(
      spawn(path.join(this.commands, `salt-${role}`), ['-c', home], { stdio: ['ignore', log, log], detached: true }),
    );
    fs.closeSync(log);
  }

  async #waitForKeys(ids: string[]): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (Date.now() < deadline) {
      if (this.daemons.some((daemon) => daemon.exitCode !== null)) break;
      const pending = this.shell('salt-key -l pre', 'pipe').split('\n');
      if (ids.every((id) => pending.includes(id))) return;
      await sleep(50);
    }
    throw new Error(`the fleet did not start:\n${this.shell('cat "$SALT_CONFIG_DIR"/../*/console.log', 'pipe')}`);
  }
}
