import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { BrineError, maskPasswords, parseSaltUrl } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { findIdentity } from '../cmd/identity';
import { quoteWord } from '../cmd/words';
import { requireSource } from '../cp/address';
import { attempt, describeFailure } from '../host/act';
import { absolutePath } from '../host/paths';
import type { Answer } from '../host/query';
import { createFile } from '../host/replace-file';

export interface GitSettings {
  readonly cwd?: string | undefined;
  readonly user?: string | undefined;
  /** Private keys for SSH, as paths or salt:// addresses. */
  readonly identity?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Set while planning, when SSH may not note down a new host's key. */
  readonly onlyLooks?: boolean;
}

/** The commands that may reach another repository. */
const CONNECTING = ['clone', 'fetch', 'ls-remote', 'pull', 'push', 'submodule'];

/** Runs git in one folder, as one user. It never asks a question, and no failure shows a password. */
export class Git {
  constructor(
    private readonly settings: GitSettings,
    private readonly context: HostContext,
  ) {}

  with(more: GitSettings): Git {
    return new Git({ ...this.settings, ...more, env: { ...this.settings.env, ...more.env } }, this.context);
  }

  /** The output of a command that must succeed. */
  async run(...args: string[]): Promise<string> {
    const answer = await this.attempt(...args);
    if (answer.status !== 0) throw failureOf(answer);
    return answer.stdout.replace(/\n$/, '');
  }

  async attempt(...args: string[]): Promise<Answer> {
    const { identity = [] } = this.settings;
    if (identity.length === 0 || !args.some((arg) => CONNECTING.includes(arg))) return this.#attempt(args, {});
    return this.#inPrivateFolder(async (folder, uid) => {
      const keys = await Promise.all(identity.map((key, index) => this.#keyFile(key, join(folder, `${index}`), uid)));
      return this.#attempt(args, { GIT_SSH_COMMAND: sshCommand(keys, this.settings.onlyLooks) });
    });
  }

  /** The full id of the commit that `rev` names here, if it names one. */
  async commitOf(rev: string): Promise<string | undefined> {
    const { status, stdout } = await this.attempt('rev-parse', '--quiet', '--verify', `${rev}^{commit}`);
    return status === 0 ? stdout.trim() : undefined;
  }

  /** Lets `look` see what a fetch would bring, while the repository itself gains neither objects nor refs. */
  async foreseeing<T>(fetchArguments: readonly string[], look: (git: Git) => Promise<T>): Promise<T> {
    const objects = resolve(this.settings.cwd ?? '/', await this.run('rev-parse', '--git-path', 'objects'));
    return this.#inPrivateFolder(async (folder) => {
      const apart = this.with({
        env: { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
      });
      const noUpkeep = ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false'];
      await apart.run(...noUpkeep, 'fetch', '--dry-run', '--no-recurse-submodules', ...fetchArguments);
      return look(apart);
    });
  }

  async #attempt(args: readonly string[], more: Readonly<Record<string, string>>): Promise<Answer> {
    const { cwd = '/', user = this.context.runas } = this.settings;
    const env = {
      GIT_TERMINAL_PROMPT: '0',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_EDITOR: 'true',
      ...this.settings.env,
      ...more,
    };
    const answer = await attempt('git', args, this.context, { cwd, runas: user, env });
    const stderr = args.reduce((said, arg) => said.replaceAll(arg, () => maskPasswords(arg)), answer.stderr);
    return { ...answer, stderr: maskPasswords(stderr) };
  }

  async #keyFile(key: string, copy: string, uid: number | undefined): Promise<string> {
    if (!parseSaltUrl(key)) return absolutePath(key);
    const source = await requireSource({ path: key, saltenv: undefined }, this.context);
    await createFile(copy, { copyOf: await source.fetch() }, { uid, mode: 0o600 });
    return copy;
  }

  async #inPrivateFolder<T>(use: (folder: string, uid: number | undefined) => Promise<T>): Promise<T> {
    const uid = (await findIdentity(this.settings.user ?? this.context.runas, undefined))?.user.uid;
    const folder = await mkdtemp(join(tmpdir(), 'brine-git-'));
    try {
      if (uid !== undefined) await chown(folder, uid, -1);
      return await use(folder, uid);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}

export function failureOf(answer: Answer): BrineError {
  const hint = /^From .*rejected.*non-fast-forward\)/ms.test(answer.stderr)
    ? '\nThat branch was rewritten; force_fetch accepts that.'
    : '';
  return new BrineError(maskPasswords(describeFailure('git', answer)) + hint);
}

/** A host that is not known yet is trusted, as in Salt. One whose key has changed is not. */
function sshCommand(keys: readonly string[], onlyLooks = false): string {
  // SSH reads all of these files, and adds to the first.
  const unwritten = onlyLooks ? ['-oUserKnownHostsFile=/dev/null ~/.ssh/known_hosts'] : [];
  const options = ['-oBatchMode=yes', '-oStrictHostKeyChecking=accept-new', ...unwritten];
  return ['ssh', ...options, ...keys.flatMap((key) => ['-i', key])].map(quoteWord).join(' ');
}
