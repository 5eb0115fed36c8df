import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeFiles } from './scratch';

/** The user's own config may sign commits, or name another first branch. */
const PLAIN_GIT = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=Brine', '-c', 'user.email=brine@localhost'];

/** A real git repository with a work tree, whose first branch is `master`. */
export class Repository {
  constructor(readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true });
    this.git('init', '--quiet', '--initial-branch=master');
  }

  git(...args: string[]): string {
    const options = { cwd: this.folder, env: { ...process.env, ...PLAIN_GIT }, stdio: 'pipe' } as const;
    return execFileSync('git', [...AUTHOR, ...args], options)
      .toString()
      .trim();
  }

  /** Commits these files and any other change to the work tree, and gives the commit's id. */
  commit(files: Readonly<Record<string, string>> = {}): string {
    writeFiles(this.folder, files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message=A change');
    return this.git('rev-parse', 'HEAD');
  }

  /** Commits to a branch that starts anew from `master`. */
  branch(name: string, files: Readonly<Record<string, string>>): string {
    this.git('checkout', '--quiet', '-B', name);
    const commit = this.commit(files);
    this.git('checkout', '--quiet', 'master');
    return commit;
  }

  link(name: string, target: string): void {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.symlinkSync(target, path.join(this.folder, name));
  }
}

/** Puts a `git` that notes each call before the real one. `env` is for the programs that are to find it. */
export function spyOnGit(folder: string): { env: Record<string, string>; calls: () => string[] } {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const log = path.join(folder, 'calls');
  writeFiles(folder, { calls: '', git: `#!/bin/sh\nprintf '%s\\n' "$*" >> '${log}'\nexec '${real}' "$@"\n` });
  fs.chmodSync(path.join(folder, 'git'), 0o755);
  return {
    env: { PATH: `${folder}:${process.env.PATH ?? ''}` },
    calls: () => fs.readFileSync(log, 'utf8').split('\n').slice(0, -1),
  };
}

/** Makes every snapshot under a `cachedir` look as if it had been replaced long ago. */
export function ageSnapshots(cacheDir: string): void {
  const folder = path.join(cacheDir, 'brine', 'git-1', 'snapshots');
  for (const name of fs.readdirSync(folder)) fs.utimesSync(path.join(folder, name), 0, 0);
}
