import type { Call, Ending, JobOutcome, KeyRecord } from '@brine/core';

/** What the master last knew of a minion. Both parts are encoded, and the pillar is also sealed. */
export interface MinionData {
  readonly id: string;
  readonly grains: Uint8Array;
  readonly pillar: Uint8Array;
}

export interface Job {
  readonly jid: string;
  readonly calls: readonly Call[];
  /** The target as it was written, and Salt's name for its type. */
  readonly target: string;
  readonly targetType: string;
  readonly user: string;
  /** The master sends most jobs. A caller is a `salt-call` that started its own. */
  readonly origin: 'master' | 'caller';
}

/** One minion's part in a job. It has no ending while the job runs there. */
export interface Part {
  readonly minion: string;
  readonly ending: Ending | undefined;
}

/** A part that is running or lost, and so may still end otherwise. */
export interface OpenPart {
  readonly jid: string;
  readonly minion: string;
  readonly origin: Job['origin'];
  readonly isLost: boolean;
}

export interface PartId {
  readonly jid: string;
  readonly minion: string;
}

/** A compile that a delayed render may need, or that answered one. */
export interface StoredRender {
  readonly name: string;
  /** What a delayed render rendered, for counting. */
  readonly target?: string | undefined;
  readonly sealed: Uint8Array;
}

export interface KeyEdit {
  /** Removing an accepted key also removes its minion's data. */
  readonly remove?: readonly KeyRecord[];
  /** An id has at most one denied key and one other, so each of these replaces any that is in its way. */
  readonly put?: readonly KeyRecord[];
}

/** All that a master keeps. A write has reached the disk when its promise resolves, and is never half done. */
export interface Store {
  /** Every key, or those of one id, sorted by id. */
  keys(id?: string): Promise<KeyRecord[]>;
  countKeys(state: KeyRecord['state']): Promise<number>;
  editKeys(edit: KeyEdit): Promise<void>;

  minionData(): Promise<MinionData[]>;
  /** Does nothing for a minion whose key is not accepted. */
  saveMinionData(data: MinionData): Promise<void>;

  addJob(job: Job, parts: readonly Part[]): Promise<void>;
  job(jid: string): Promise<Job | undefined>;
  /** Up to `limit` jobs, newest first, from those older than `before`. */
  jobs(page: { before?: string | undefined; limit: number }): Promise<Job[]>;
  /** Every part of a job, sorted by minion, or that of one minion. */
  parts(jid: string, minion?: string): Promise<Part[]>;
  outcomes(jid: string): Promise<Map<string, JobOutcome | undefined>>;
  openParts(minion?: string): Promise<OpenPart[]>;
  /** Ends an open part, or with no ending marks it as running again. False if the job has no such open part. */
  updatePart(jid: string, part: Part): Promise<boolean>;
  /** Removes up to `limit` jobs older than `before` that run nowhere, and says how many. */
  pruneJobs(before: string, limit: number): Promise<number>;

  /** False if the part is not open, or has a render of that name. A part's renders go when it ceases to be open. */
  addRender(part: PartId, render: StoredRender): Promise<boolean>;
  render(part: PartId, name: string): Promise<Uint8Array | undefined>;
  countRenders(part: PartId, target: string): Promise<number>;

  close(): Promise<void>;
}
