import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { loadGit, type Trees } from '@brine/compiler';
import type { GitSettings, MinionSettings } from '@brine/config';
import { BrineError, describeError, unlessAborted, type Logger } from '@brine/core';
import { claimPath, liveClaims } from '../claims';
import { HostLock } from '../host-lock';
import type { LocalGit } from './local';

export interface OwnRemotes extends LocalGit {
  /** For a command: fetches once, before its job begins. */
  fetch(signal: AbortSignal): Promise<void>;
  /** For a daemon: fetches on the intervals, until it is closed. */
  keepUpdated(): Promise<void>;
  close(): Promise<void>;
}

/** For an orchestration, whose master fetches, and keeps the snapshot for it. */
export async function masterSnapshot(git: GitSettings, settings: MinionSettings, id?: string): Promise<LocalGit> {
  const trees = new (await loadGit()).GitTrees(git, settings, settings.cachedir).at(id);
  return { treesOf: () => trees, during: (_jid, work) => work() };
}

/** The remotes of a masterless minion, whose daemon and commands share one cache. */
export async function ownRemotes(git: GitSettings, settings: MinionSettings, log: Logger): Promise<OwnRemotes> {
  const { cachedir: cacheDir } = settings;
  const { GitRemotes, GitTrees, Snapshots } = await loadGit();
  const [trees, snapshots] = [new GitTrees(git, settings, cacheDir), new Snapshots(cacheDir)];
  const claims = path.join(cacheDir, 'brine', 'locks', 'git-snapshots');
  const closing = new AbortController();
  const remotes = await GitRemotes.open({
    ...{ git, cacheDir, log },
    inUse: () => Promise.resolve(new Set(liveClaims(claims).map(({ label }) => label.split('.')[0]))),
    exclusively: (name, work) => underLock(new HostLock(cacheDir, `git-${name}`), work, closing.signal),
  });
  const close = (): Promise<void> => {
    closing.abort(new BrineError('the fetch was stopped'));
    return remotes.close();
  };
  const pinned = new Map<string | undefined, Trees>();
  return {
    treesOf: (jid) => pinned.get(jid) ?? trees.at(),
    async during(jid, work) {
      const snapshot = snapshots.currentId();
      const release = claim(claims, `${snapshot ?? ''}.${randomUUID()}`, log);
      try {
        pinned.set(jid, trees.at(snapshot));
        return await work();
      } finally {
        pinned.delete(jid);
        release();
      }
    },
    async fetch(signal) {
      const complain = (error: unknown): void => log.error(`cannot fetch the git remotes: ${describeError(error)}`);
      const fetches = remotes.due.map((repository) => remotes.update(repository));
      await unlessAborted(signal, Promise.all(fetches).catch(complain)).finally(close);
    },
    keepUpdated: () => remotes.keepUpdated(),
    close,
  };
}

/** A full disk must not stop a job, which may be the one that is to clear it. */
function claim(folder: string, label: string, log: Logger): () => void {
  try {
    const file = claimPath(folder, label);
    fs.writeFileSync(file, '');
    return () => fs.rmSync(file, { force: true });
  } catch (error) {
    log.warn(`cannot mark the git commits of this job as in use: ${describeError(error)}`);
    return () => undefined;
  }
}

async function underLock<T>(lock: HostLock, work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const held = await lock.acquire({ jid: '', fun: 'git' }, () => true, signal);
  try {
    return await work();
  } finally {
    if ('release' in held) held.release();
  }
}
