import { checkoutRevisions, stateFileRoots, type FileRoots } from '@brine/compiler';
import type { MasterSettings } from '@brine/config';
import { str, type Awaitable, type Call } from '@brine/core';
import type { Job } from '@brine/store';
import type { Session } from '../fleet/session';
import type { MasterGit } from './master-git';

export type SourceStamp = Pick<Job, 'snapshot' | 'revisions'>;

/** Where trees and pillar come from. With git in use, each job is held to the snapshot that was newest as it began. */
export class Sources {
  readonly #folders: FileRoots;

  constructor(
    private readonly settings: MasterSettings,
    readonly git: MasterGit | undefined,
  ) {
    this.#folders = stateFileRoots(settings);
  }

  get newest(): string | undefined {
    return this.git?.remotes.snapshot;
  }

  roots(snapshot = this.newest): FileRoots {
    return this.git?.trees.at(snapshot).states ?? this.#folders;
  }

  /** What a new job is stored with. It has a snapshot already if it is a step of an orchestration. */
  stamp({ calls, snapshot = this.newest }: Pick<Job, 'calls' | 'snapshot'>): SourceStamp {
    if (!calls.some(isStateCall)) return { snapshot };
    const { file_roots, pillar_roots, git } = this.settings;
    const folders = git?.backends.includes('roots') === false ? [pillar_roots] : [file_roots, pillar_roots];
    const ofRemotes = this.git?.trees.at(snapshot).revisions ?? [];
    const revisions = new Map([
      ...ofRemotes,
      ...checkoutRevisions(folders, ['base', ...calls.flatMap(environmentsIn)]),
    ]);
    return { snapshot, revisions: revisions.size > 0 ? revisions : undefined };
  }

  /** The snapshot from which to answer a minion that asks on behalf of a job. */
  snapshotFor(session: Session, jid: string | null | undefined): Awaitable<string | undefined> {
    return this.git?.pins.snapshotFor(session, jid ?? undefined).then((snapshot) => this.obtained(snapshot));
  }

  /** In a cluster, a job may name a snapshot that another master made. */
  async obtained(snapshot: string | undefined): Promise<string | undefined> {
    if (snapshot !== undefined) await this.git?.shared?.obtain(snapshot);
    return snapshot;
  }

  async share(snapshot: string | undefined): Promise<void> {
    if (snapshot !== undefined) await this.git?.shared?.share(snapshot);
  }
}

export function isStateCall({ fun }: Call): boolean {
  return fun.startsWith('state.') || fun.startsWith('runner.state.');
}

function environmentsIn({ kwargs }: Call): string[] {
  return [kwargs.get('saltenv'), kwargs.get('pillarenv')].flatMap((name) => (name ? [str(name)] : []));
}
