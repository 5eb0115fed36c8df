import { BrineError, type Call, type Dict, type Ending, type JobOutcome, type KeyRecord } from '@brine/core';

/** What the master last knew of a minion. Both parts are encoded, and the pillar is also sealed. */
export interface MinionData {
  readonly id: string;
  readonly grains: Uint8Array;
  readonly pillar: Uint8Array;
}

export const JOB_ORIGINS = ['master', 'caller', 'daemon', 'runner'] as const;

/** Whose part a runner's job is. No minion can have this id. */
export const THE_MASTER = 'salt/master';

export interface Job {
  readonly jid: string;
  readonly calls: readonly Call[];
  /** The target as it was written, and Salt's name for its type. */
  readonly target: string;
  readonly targetType: string;
  readonly user: string;
  /** What started it, if no operator did: `the schedule nightly`, say. */
  readonly startedBy?: string | undefined;
  /** The job that started it, such as an orchestration. */
  readonly parentJid?: string | undefined;
  /** More for the event of its return to carry: a schedule's name and metadata. */
  readonly notes?: Dict | undefined;
  /** What its minion called it, if it began while the master was away. That id tells when it began. */
  readonly ownJid?: string | undefined;
  /** The master sends most jobs. A `salt-call` or a minion's daemon may start its own. A runner runs on the master. */
  readonly origin: (typeof JOB_ORIGINS)[number];
  /** Set by `--when-online`: until when, in milliseconds since 1970, the job waits for minions that are away. */
  readonly waitsUntil?: number | undefined;
  /** Names the commits of the git remotes that it reads, from start to end. */
  readonly snapshot?: string | undefined;
  /** For a state job: the commit of each ref, by the remote's address or the checkout's folder. */
  readonly revisions?: Dict | undefined;
  /** In a cluster: the master that sent it, which wants to hear how it goes. */
  readonly sentBy?: string | undefined;
  /** In a cluster: how long a minion, or the master that holds it, may be away before its part is lost. */
  readonly patienceMs?: number | undefined;
}

/** What a job that waits will be offered as. It stands for each part that is not connected. */
export interface StoredOffer {
  readonly until: number;
  readonly sealed: Uint8Array;
}

export interface JobPage {
  /** Job ids that bound the page, and are not in it. */
  readonly after?: string | undefined;
  readonly before?: string | undefined;
  readonly oldestFirst?: boolean;
  readonly limit: number;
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

export interface StoredMineEntry {
  readonly minion: string;
  readonly name: string;
  readonly sealed: Uint8Array;
}

/** Sealed entries by name, and the names to remove afterwards. */
export interface StoredMineEdit {
  readonly put: ReadonlyMap<string, Uint8Array>;
  readonly remove: readonly string[];
}

export interface KeyEdit {
  /** Removing an accepted key also removes its minion's data, and its part of the mine. */
  readonly remove?: readonly KeyRecord[];
  /** An id has at most one denied key and one other, so each of these replaces any that is in its way. */
  readonly put?: readonly KeyRecord[];
  /** What the edit was decided on. If the keys of the ids that it touches are now others, it throws `KeysChangedError`. */
  readonly seen?: readonly KeyRecord[];
}

export class KeysChangedError extends BrineError {}

/** The database cannot be reached. */
export class StoreAwayError extends BrineError {}

/** It went away during the commit, so the write may have been made. */
export class WriteInDoubtError extends StoreAwayError {
  constructor(cause: StoreAwayError) {
    super(`${cause.message}, as it was committing`, { cause });
  }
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

  mine(): Promise<StoredMineEntry[]>;
  /** Adds nothing for a minion whose key is not accepted. */
  editMine(minion: string, edit: StoredMineEdit): Promise<void>;

  addJob(job: Job, parts: readonly Part[], offer?: StoredOffer): Promise<void>;
  /** Adds a job that has ended, unless one with the same `ownJid` is there for the same minion. Says whether it did. */
  addEndedJob(job: Job & { ownJid: string }, part: Part): Promise<boolean>;
  job(jid: string): Promise<Job | undefined>;
  /** Newest first, unless the page says otherwise. */
  jobs(page: JobPage): Promise<Job[]>;
  part(part: PartId): Promise<Part | undefined>;
  /** Those of every part of a job, sorted by minion. */
  outcomes(jid: string): Promise<Map<string, JobOutcome | undefined>>;
  openParts(minion?: string): Promise<OpenPart[]>;
  /** Those with an open part, or one that an offer still stands for. */
  unfinishedJobs(now: number): Promise<Job[]>;
  /** Ends an open part, or with no ending marks it as running again. False if the job has no such open part. */
  updatePart(jid: string, part: Part): Promise<boolean>;
  /** As `updatePart`, on the master's own word and not the minion's. Also false if another master holds the part. */
  declarePart(jid: string, part: Part): Promise<boolean>;
  /** Opens parts that a batch has not started, or with an ending ends them. Says how many there were. */
  updateUnstarted(jid: string, minions: readonly string[], ending: Ending | undefined): Promise<number>;
  /** Removes a few of the oldest jobs that neither run nor wait, and says how many. */
  pruneJobs(bounds: { before?: string | undefined; now: number }): Promise<number>;
  /** How much room all that is kept takes. */
  usedBytes(): Promise<number>;

  /** The offers that still stand for a minion, oldest first. */
  offersFor(minion: string, now: number): Promise<{ jid: string; sealed: Uint8Array }[]>;
  /** Opens a part that an offer stands for. False if none does, so it is true at most once. */
  claimOffer(part: PartId, now: number): Promise<boolean>;
  /** Ends an offer early. Gives the minions that it stood for, whose parts now have `ending`. */
  withdrawOffer(jid: string, now: number, ending: Ending): Promise<string[]>;

  /** False if the part is not open, or has a render of that name. A part's renders go when it ceases to be open. */
  addRender(part: PartId, render: StoredRender): Promise<boolean>;
  render(part: PartId, name: string): Promise<Uint8Array | undefined>;
  countRenders(part: PartId, target: string): Promise<number>;

  close(): Promise<void>;
}
