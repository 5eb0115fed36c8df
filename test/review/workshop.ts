import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { builtCommands, runProgram, type Finished } from '../support/programs';
import { removeFolder, scratchFolder, writeFiles } from '../support/scratch';

type Files = Readonly<Record<string, string>>;

export const MINIONS = 'web1: {os: Debian}\nweb2: {os: Debian}\ndb1: {os: Rocky}\n';

/** A scratch folder with a minions file, in which `brine` runs. */
export class Workshop {
  readonly folder = scratchFolder();

  constructor() {
    this.write({ 'minions.yaml': MINIONS, 'tmp/.keep': '' });
  }

  path(name: string): string {
    return path.join(this.folder, name);
  }

  write(files: Files, under = ''): void {
    writeFiles(this.path(under), files);
  }

  /** A tree in which every minion gets each state file at the top of `salt/`, and each such pillar file. */
  writeTree(files: Files, under = ''): void {
    const topOf = (root: string): string => {
      const names = Object.keys(files).flatMap((file) => new RegExp(`^${root}/(\\w+)\\.sls$`).exec(file)?.[1] ?? []);
      return `base:\n  '*': ${JSON.stringify(names)}\n`;
    };
    this.write({ 'salt/top.sls': topOf('salt'), 'pillar/top.sls': topOf('pillar'), ...files }, under);
  }

  brine(command: string, ...args: string[]): Promise<Finished> {
    const options = { cwd: this.folder, env: { TMPDIR: this.path('tmp') } };
    return runProgram(path.join(builtCommands, 'brine'), [command, '--minions', 'minions.yaml', ...args], options);
  }

  /** The exit code, beside all that `--out=json` prints. */
  async json(command: string, ...args: string[]): Promise<unknown> {
    const { code, stdout, stderr } = await this.brine(command, '--out=json', ...args);
    if (stdout === '') throw new Error(stderr);
    return Object.assign({ code }, JSON.parse(stdout));
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
    return execFileSync('git', [...identity, ...args], { cwd: this.folder, stdio: 'pipe' }).toString();
  }

  remove(): void {
    removeFolder(this.folder);
  }
}
