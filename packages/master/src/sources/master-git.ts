import { loadGit, type FetchOutcome, type GitRemotes, type GitTrees } from '@brine/compiler';
import type { GitSettings, MasterSettings } from '@brine/config';
import { arrivesWithin, describeError, dict, type Logger } from '@brine/core';
import type { SharedStore, Store } from '@brine/store';
import { fromMaster } from '@brine/transport';
import type { Cluster } from '../cluster/cluster';
import { toPeer } from '../cluster/messages';
import type { EventBus } from '../events';
import type { Roster } from '../fleet/roster';
import type { JobBoard } from '../jobs/job-board';
import { Pins } from './pins';
import { SharedSnapshots } from './shared-snapshots';

/** How long a master that has nothing of a remote waits for it, before it lets minions in all the same. */
const FIRST_FETCH_MS = 5000;

export interface GitParts {
  readonly settings: MasterSettings;
  readonly store: Store;
  readonly sharedStore: SharedStore | undefined;
  readonly cluster: Cluster;
  readonly roster: Roster;
  readonly events: EventBus;
  /** The board starts after this, which it needs. */
  readonly jobs: () => JobBoard;
  readonly log: Logger;
}

export interface MasterGit {
  readonly remotes: GitRemotes;
  readonly trees: GitTrees;
  readonly pins: Pins;
  readonly shared: SharedSnapshots | undefined;
  /** Begins to fetch on the intervals. */
  start(): Promise<unknown>;
  close(): Promise<void>;
}

export async function openGit(git: GitSettings, parts: GitParts): Promise<MasterGit> {
  const { settings, store, sharedStore, jobs, log } = parts;
  const { GitRemotes, GitTrees } = await loadGit();
  const pins: Pins = new Pins({ store, jobs, newest: () => remotes.snapshot });
  const remotes = await GitRemotes.open({
    ...{ git, cacheDir: settings.cachedir, log },
    inUse: () => pins.inUse(),
    onFetch: (outcome) => {
      announce(outcome, git, parts);
      // A job that a minion starts may move to another master, too.
      shared?.share(remotes.snapshot).catch((error: unknown) => log.debug(describeError(error)));
    },
  });
  const shared: SharedSnapshots | undefined =
    sharedStore && new SharedSnapshots(sharedStore, remotes, () => pins.inUse());
  return {
    remotes,
    pins,
    shared,
    trees: new GitTrees(git, settings, settings.cachedir),
    start: () => arrivesWithin(FIRST_FETCH_MS, remotes.keepUpdated()),
    close: () => remotes.close(),
  };
}

function announce({ repository, hasChanged, isFirst, fault }: FetchOutcome, git: GitSettings, parts: GitParts): void {
  const { events, roster, cluster } = parts;
  const { url } = repository;
  if (fault !== undefined) events.fire('salt/git/failed', () => dict({ remote: url, error: fault }));
  if (hasChanged) cluster.tellAll(toPeer.fetched, url);
  // Every master fetches each change, and one is enough to tell of it.
  if (git.firesEvents && cluster.isEldest && git.gitfs.some((remote) => remote.repository.url === url)) {
    events.fire('salt/fileserver/gitfs/update', () => dict({ backend: 'gitfs', changed: hasChanged, remote: url }));
  }
  // Their grains and pillar were made without it.
  if (isFirst) for (const { channel } of roster.daemons()) channel.notify(fromMaster.refresh, null);
}
