import fs from 'node:fs';
import path from 'node:path';
import type { GitSettings } from '@brine/config';
import { BrineError } from '@brine/core';
import { ifPresent } from '../roots/disk';
import { sha256 } from '../roots/hashes';
import { refsForPillar } from './git-pillar';
import { lackOfBase, refsForGitfs } from './gitfs';
import type { Mirror } from './mirror';
import { ObjectFolder } from './objects';
import { keyOf, labelOf, type Ref, type Refs, type Snapshot } from './refs';
import { gitFolder, parseSnapshot, Snapshots } from './snapshots';

/** A snapshot outlasts its successor's arrival by this much, for the work that is part of no job. */
const GRACE_MS = 10 * 60 * 1000;

/** Moves commits from the mirrors to where jobs read them, and clears them away. Its calls must not overlap. */
export class Depot {
  readonly #objects: ObjectFolder;
  readonly snapshots: Snapshots;
  readonly #keys: ReadonlySet<string>;
  readonly #choice: string;

  constructor(
    private readonly git: GitSettings,
    private readonly cacheDir: string,
  ) {
    this.#objects = new ObjectFolder(gitFolder(cacheDir, 'objects'));
    this.snapshots = new Snapshots(cacheDir);
    const remotes = [...git.gitfs, ...git.pillars.flat()];
    this.#keys = new Set(remotes.map(({ repository }) => keyOf(repository)));
    const choices = remotes.map(({ repository, ...remote }) => [keyOf(repository), remote]);
    this.#choice = sha256(JSON.stringify(choices, (_, value: unknown) => (value instanceof Map ? [...value] : value)));
  }

  /** The current snapshot's id, unless there is none or the settings have changed since it was made. */
  get validId(): string | undefined {
    const id = this.snapshots.currentId();
    return id !== undefined && this.snapshots.read(id).choice === this.#choice ? id : undefined;
  }

  get current(): Snapshot {
    const id = this.snapshots.currentId();
    return id === undefined ? {} : this.snapshots.read(id).repositories;
  }

  /** Copies out the commits that the mirror's remotes serve, and gives their refs. */
  async takeFrom(mirror: Mirror): Promise<Refs> {
    const key = keyOf(mirror.repository);
    const all = await mirror.refs();
    // A server that is being restored looks like this.
    if (all.length === 0) throw new BrineError('it has no branch or tag');
    const refs = await mirror.commitsOf(this.#served(key, all));
    const known = new Set(commitsIn(this.current));
    const fresh = commitsIn({ [key]: refs }).filter((commit) => !known.has(commit) || !this.#objects.has(commit));
    if (fresh.length > 0) await mirror.export(fresh, this.#objects);
    return refs;
  }

  /** The commits of a snapshot from elsewhere that are not here, by the key of their repository. */
  lacking(snapshotText: string): Map<string, string[]> {
    const all = Object.entries(parseSnapshot(snapshotText).repositories).filter(([key]) => this.#keys.has(key));
    const absentOf = (refs?: Refs) => commitsIn({ refs }).filter((commit) => !this.#objects.has(commit));
    return new Map(all.map(([key, refs]) => [key, absentOf(refs)] as const).filter(([, absent]) => absent.length > 0));
  }

  takeCommits(mirror: Mirror, commits: readonly string[]): Promise<void> {
    return mirror.export(commits, this.#objects);
  }

  /** Makes a snapshot current in which these repositories have moved on, and gives its id. */
  publish(moved: Snapshot): string {
    const all = { ...this.current, ...moved };
    const repositories = Object.fromEntries([...this.#keys].map((key) => [key, all[key]]));
    return this.snapshots.makeCurrent({ choice: this.#choice, repositories });
  }

  /** Why a gitfs remote of this repository gives nothing to `base`, if one is meant to. */
  lackIn(key: string, refs: Refs): string | undefined {
    const own = this.git.gitfs.filter((remote) => keyOf(remote.repository) === key);
    return own.map((remote) => lackOfBase(remote, refs, this.#objects)).find((lack) => lack !== undefined);
  }

  /** Removes the old snapshots that no job needs, and all that only they held. */
  async sweep(inUse: () => Promise<ReadonlySet<string | undefined>>): Promise<void> {
    const { old, recent } = this.snapshots.partition(Date.now() - GRACE_MS);
    const needed = old.length > 0 ? await inUse() : new Set();
    const unneeded = old.filter((id) => !needed.has(id));
    if (unneeded.length === 0) return;
    for (const id of unneeded) this.snapshots.remove(id);
    const kept = [...recent, ...old.filter((id) => needed.has(id))];
    await this.#objects.removeAllBut(kept.flatMap((id) => commitsIn(this.snapshots.read(id).repositories)));
    const mirrors = gitFolder(this.cacheDir, 'mirrors');
    for (const key of ifPresent(mirrors, () => fs.readdirSync(mirrors)) ?? []) {
      if (!this.#keys.has(key)) await fs.promises.rm(path.join(mirrors, key), { recursive: true });
    }
  }

  #served(key: string, all: readonly Ref[]): Ref[] {
    const { gitfs, pillars } = this.git;
    const refs = [
      ...gitfs.flatMap((remote) => (keyOf(remote.repository) === key ? refsForGitfs(remote, all) : [])),
      ...pillars.flat().flatMap((remote) => (keyOf(remote.repository) === key ? refsForPillar(remote, all) : [])),
    ];
    return [...new Map(refs.map((ref) => [labelOf(ref), ref])).values()];
  }
}

function commitsIn(snapshot: Snapshot): string[] {
  return Object.values(snapshot).flatMap((refs = {}) => Object.values(refs).flatMap((commit) => commit ?? []));
}
