import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { GitRepository, GitSettings } from '@brine/config';
import { BrineError, describeError, type Logger } from '@brine/core';
import { Depot } from './depot';
import { Mirror } from './mirror';
import { keyOf, type Refs } from './refs';
import { gitFolder } from './snapshots';
import { FetchLanes, takingTurns, type Exclusively } from './turns';

const DEFAULT_INTERVAL_SECONDS = 60;
const DEPOT = 'depot';

export interface RemotesSetup {
  readonly git: GitSettings;
  readonly cacheDir: string;
  readonly log: Logger;
  /** The snapshots that unfinished jobs began with. */
  readonly inUse: () => Promise<ReadonlySet<string | undefined>>;
  /** For a cache that other processes share. */
  readonly exclusively?: Exclusively;
  readonly onFetch?: (outcome: FetchOutcome) => void;
}

export interface FetchOutcome {
  readonly repository: GitRepository;
  readonly hasChanged: boolean;
  /** Whether runs have been failing for want of this remote until now. */
  readonly isFirst: boolean;
  /** A whole sentence. */
  readonly fault?: string;
}

interface RemoteStatus {
  readonly isServed: boolean;
  readonly fetchedAt: number | undefined;
  /** Why the latest fetch failed. */
  readonly fault: string | undefined;
  readonly warning: string | undefined;
}

interface Watched {
  readonly mirror: Mirror;
  /** The shortest that its remotes ask for. */
  readonly intervalSeconds: number | undefined;
  /** A fetch that has not begun, and so will see whatever has been pushed by now. */
  planned?: Promise<FetchOutcome> | undefined;
  fault?: string | undefined;
  timer?: NodeJS.Timeout;
}

/** Fetches the remotes, each by itself, and makes a new snapshot whenever one has moved. No job waits for any of it. */
export class GitRemotes {
  readonly #setup: RemotesSetup;
  readonly #depot: Depot;
  readonly #exclusively: Exclusively;
  readonly #watched = new Map<string, Watched>();
  readonly #lanes = new FetchLanes();
  readonly #closing = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();
  #snapshot = '';

  private constructor(setup: RemotesSetup) {
    const { git, cacheDir } = setup;
    this.#setup = setup;
    this.#depot = new Depot(git, cacheDir);
    this.#exclusively = setup.exclusively ?? takingTurns();
    setMaxListeners(0, this.#closing.signal);
    const repositories = [...git.gitfs, ...git.pillars.flat()].map(({ repository }) => repository);
    for (const [key, alike] of groupedByKey(repositories)) {
      const repository = alike.find(({ login, sshKey }) => login ?? sshKey) ?? alike[0];
      const intervals = alike.flatMap(({ intervalSeconds }) => intervalSeconds ?? []);
      this.#watched.set(key, {
        mirror: new Mirror(repository, path.join(gitFolder(cacheDir, 'mirrors'), key), this.#closing.signal),
        intervalSeconds: intervals.length > 0 ? Math.min(...intervals) : undefined,
      });
    }
  }

  /** Takes up what was fetched before, with no use of the network. */
  static async open(setup: RemotesSetup): Promise<GitRemotes> {
    const remotes = new GitRemotes(setup);
    remotes.#snapshot = remotes.#depot.validId ?? (await remotes.#exclusively(DEPOT, () => remotes.#chooseAgain()));
    return remotes;
  }

  /** The id of the newest snapshot that this process has seen. */
  get snapshot(): string {
    return this.#snapshot;
  }

  get repositories(): GitRepository[] {
    return Array.from(this.#watched.values(), ({ mirror }) => mirror.repository);
  }

  statusOf(repository: GitRepository): RemoteStatus {
    const { mirror, fault } = this.#watch(repository);
    const key = keyOf(repository);
    const refs = this.#depot.current[key];
    return {
      isServed: refs !== undefined,
      fetchedAt: mirror.fetchedAt,
      fault,
      warning: refs && this.#depot.lackIn(key, refs),
    };
  }

  /** For a command, which has no timers: all but those with an interval that has not passed since their last fetch. */
  get due(): GitRepository[] {
    const { current } = this.#depot;
    return [...this.#watched].flatMap(([key, { mirror, intervalSeconds = 0 }]) => {
      const age = Date.now() - (mirror.fetchedAt ?? 0);
      return key in current && age >= 0 && age < intervalSeconds * 1000 ? [] : [mirror.repository];
    });
  }

  /** Resolves when the next job will see all that was pushed before this call, or with why it will not. */
  update(repository: GitRepository): Promise<FetchOutcome> {
    const watched = this.#watch(repository);
    if (watched.planned) return watched.planned;
    const planned = this.#exclusively(keyOf(repository), () => {
      watched.planned = undefined;
      return this.#fetch(watched);
    });
    watched.planned = planned;
    this.#underWay.add(planned);
    return planned.finally(() => this.#underWay.delete(planned));
  }

  has(snapshot: string): boolean {
    return this.#depot.snapshots.has(snapshot);
  }

  /** What another master needs to `obtain` the snapshot. */
  listOf(snapshot: string): string {
    return this.#depot.snapshots.textOf(snapshot);
  }

  /** Makes another master's snapshot servable here, with a fetch if some of its commits are new. */
  async obtain(list: string): Promise<void> {
    const lacking = () =>
      [...this.#depot.lacking(list)].flatMap(([key, commits]) => {
        const mirror = this.#watched.get(key)?.mirror;
        return mirror ? [{ mirror, commits }] : [];
      });
    await Promise.all(lacking().map(({ mirror }) => this.update(mirror.repository)));
    await this.#exclusively(DEPOT, async () => {
      // The refs may have moved past them since.
      for (const { mirror, commits } of lacking()) {
        await this.#depot.takeCommits(mirror, commits).catch((error: unknown) => {
          const why = this.statusOf(mirror.repository).fault ?? describeError(error);
          throw new BrineError(
            `this master lacks the commits of ${mirror.repository.url} that the job began with: ${why}`,
          );
        });
      }
      this.#depot.snapshots.keep(list);
    });
  }

  /** Fetches now, and then on each remote's interval. Resolves when those that have nothing to serve have been tried. */
  async keepUpdated(): Promise<void> {
    const { current } = this.#depot;
    const round = async (watched: Watched): Promise<void> => {
      await this.update(watched.mirror.repository).catch((error: unknown) => this.#complain(describeError(error)));
      const waitMs = (watched.intervalSeconds ?? DEFAULT_INTERVAL_SECONDS) * 1000;
      if (!this.#closing.signal.aborted) watched.timer = setTimeout(() => void round(watched), waitMs);
    };
    const rounds = Array.from(this.#watched, ([key, watched]) => ({ key, first: round(watched) }));
    await Promise.all(rounds.filter(({ key }) => !(key in current)).map(({ first }) => first));
  }

  async close(): Promise<void> {
    this.#closing.abort(new BrineError('the fetch was stopped'));
    for (const { timer } of this.#watched.values()) clearTimeout(timer);
    await Promise.allSettled(this.#underWay);
  }

  #watch(repository: GitRepository): Watched {
    const watched = this.#watched.get(keyOf(repository));
    if (!watched) throw new BrineError(`there is no git remote ${repository.url}`);
    return watched;
  }

  async #fetch(watched: Watched): Promise<FetchOutcome> {
    const { git, log, onFetch } = this.#setup;
    const { mirror } = watched;
    const { repository } = mirror;
    let outcome: FetchOutcome;
    try {
      await this.#lanes.run(() => mirror.fetch(git.timeoutSeconds));
      outcome = await this.#exclusively(DEPOT, () => this.#adopt(mirror));
      if (watched.fault !== undefined) log.warn(`the git remote ${repository.url} can be fetched again`);
    } catch (error) {
      const effect = this.statusOf(repository).isServed ? 'its last commits stay in use' : 'runs that need it fail';
      const fault = `cannot fetch the git remote ${repository.url}, so ${effect}: ${describeError(error)}`;
      outcome = { repository, hasChanged: false, isFirst: false, fault };
      this.#complain(fault);
    }
    watched.fault = outcome.fault;
    onFetch?.(outcome);
    await this.#tidy(watched).catch((error: unknown) =>
      this.#complain(`cannot remove old commits: ${describeError(error)}`),
    );
    return outcome;
  }

  async #adopt(mirror: Mirror): Promise<FetchOutcome> {
    const { log } = this.#setup;
    const { repository } = mirror;
    const key = keyOf(repository);
    const [before, refs] = [this.#depot.current[key], await this.#depot.takeFrom(mirror)];
    this.#snapshot = this.#depot.publish({ [key]: refs });
    const hasChanged = JSON.stringify(before) !== JSON.stringify(refs);
    if (hasChanged) {
      log.info(`the git remote ${repository.url} has changed: ${describeChange(before ?? {}, refs)}`);
      this.#warnOfLack(key, refs);
    }
    return { repository, hasChanged, isFirst: before === undefined };
  }

  /** The settings say which refs are served, so new settings need a new snapshot even while the remotes are away. */
  async #chooseAgain(): Promise<string> {
    const chosen: Record<string, Refs> = {};
    for (const [key, { mirror }] of this.#watched) {
      if (mirror.fetchedAt === undefined) continue;
      try {
        chosen[key] = await this.#depot.takeFrom(mirror);
        this.#warnOfLack(key, chosen[key]);
      } catch (error) {
        this.#complain(`cannot read the copy of the git remote ${mirror.repository.url}: ${describeError(error)}`);
      }
    }
    return this.#depot.publish(chosen);
  }

  #warnOfLack(key: string, refs: Refs): void {
    const lack = this.#depot.lackIn(key, refs);
    if (lack !== undefined) this.#setup.log.warn(lack);
  }

  async #tidy({ mirror, fault }: Watched): Promise<void> {
    await this.#exclusively(DEPOT, () => this.#depot.sweep(this.#setup.inUse));
    if (fault === undefined) await mirror.tidy();
  }

  #complain(message: string): void {
    if (!this.#closing.signal.aborted) this.#setup.log.error(message);
  }
}

function groupedByKey(repositories: readonly GitRepository[]): Map<string, [GitRepository, ...GitRepository[]]> {
  const groups = new Map<string, [GitRepository, ...GitRepository[]]>();
  for (const repository of repositories) {
    const key = keyOf(repository);
    if (!groups.get(key)?.push(repository)) groups.set(key, [repository]);
  }
  return groups;
}

function describeChange(before: Refs, after: Refs): string {
  const changes = Object.keys({ ...before, ...after })
    .filter((label) => before[label] !== after[label])
    .map((label) => `${label.replace(':', ' ')} is ${after[label]?.slice(0, 12) ?? 'gone'}`);
  return changes.slice(0, 10).join(', ') + (changes.length > 10 ? `, and ${changes.length - 10} more` : '');
}
