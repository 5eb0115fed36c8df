import { randomUUID } from 'node:crypto';
import type { Ending, JobOutcome, KeyRecord, KeyState, Logger } from '@brine/core';
import type { FleetChanges, Hint, MasterCard, Note, Seat, SharedStore } from '../shared-store';
import type { Job, JobPage, KeyEdit, MinionData, OpenPart, Part, PartId } from '../store';
import type { StoredMineEdit, StoredMineEntry, StoredOffer, StoredRender } from '../store';
import type { ConnectionOptions } from './connection';
import { Line } from './line';
import { ReadPool } from './read-pool';
import { prepareSchema } from './schema';
import { backendNameOf } from './seat/masters';
import { PostgresSeat } from './seat/seat';
import { changesAfter } from './tables/changes';
import { agreeOnKey } from './tables/cluster';
import * as jobs from './tables/jobs';
import * as keys from './tables/keys';
import * as mine from './tables/mine';
import * as minions from './tables/minions';
import * as notes from './tables/notes';
import * as offers from './tables/offers';
import * as parts from './tables/parts';
import * as presence from './tables/presence';
import { prune, usedBytes } from './tables/pruning';
import * as renders from './tables/renders';
import { alone } from './write';
import { WriteLane } from './write-lane';

/** The store that masters share. The statements are in `tables/`; this sends each down the right connection. */
export class PostgresStore implements SharedStore {
  readonly masterId = randomUUID();
  readonly #options: ConnectionOptions;
  readonly #pool: ReadPool;
  readonly #lane: WriteLane;
  #seat: Seat | undefined;

  static async open(url: string, log: Logger): Promise<SharedStore> {
    const store = new PostgresStore(url, log);
    await prepareSchema(store.#options);
    return store;
  }

  private constructor(url: string, log: Logger) {
    this.#options = { url, name: backendNameOf(this.masterId) };
    this.#pool = new ReadPool(this.#options);
    this.#lane = new WriteLane(new Line(this.#options), this.masterId, log);
  }

  agreeOnKey(publicKey: string): Promise<string> {
    return this.#lane.write(alone(agreeOnKey), publicKey);
  }

  async takeSeat(card: MasterCard, onHint: (hint: Hint) => void): Promise<Seat> {
    const request = { masterId: this.masterId, card, onHint, preferredSlot: this.#seat?.slot };
    this.#seat = await PostgresSeat.take(this.#options, request);
    return this.#seat;
  }

  changesAfter(serial: number): Promise<FleetChanges> {
    return changesAfter(this.#pool, serial);
  }

  keys(id?: string): Promise<KeyRecord[]> {
    return keys.read(this.#pool, id === undefined ? undefined : [id]);
  }

  countKeys(state: KeyState): Promise<number> {
    return keys.count(this.#pool, state);
  }

  editKeys(edit: KeyEdit): Promise<void> {
    return this.#lane.write(keys.edit, edit);
  }

  minionData(): Promise<MinionData[]> {
    return minions.read(this.#pool);
  }

  saveMinionData(data: MinionData): Promise<void> {
    return this.#lane.write(minions.save, data);
  }

  mine(): Promise<StoredMineEntry[]> {
    return mine.read(this.#pool);
  }

  editMine(minion: string, edit: StoredMineEdit): Promise<void> {
    return this.#lane.write(mine.edit, { ...edit, minion });
  }

  newTicket(): Promise<number> {
    return this.#lane.write(presence.newTicket, undefined);
  }

  claimMinion(minion: string, ticket: number): Promise<OpenPart[] | undefined> {
    return this.#lane.write(presence.claim, { minion, ticket });
  }

  noteDeparture(minion: string, ticket: number): Promise<void> {
    return this.#lane.write(presence.depart, { minion, ticket });
  }

  addJob(job: Job, jobParts: readonly Part[], offer?: StoredOffer): Promise<void> {
    return this.#lane.writeMade(jobs.add, () => ({ ...jobs.newJob(job, jobParts, this.masterId), offer }));
  }

  addEndedJob(job: Job & { ownJid: string }, part: Part): Promise<boolean> {
    return this.#lane.writeMade(jobs.addEnded, () => jobs.newJob(job, [part], this.masterId));
  }

  job(jid: string): Promise<Job | undefined> {
    return jobs.read(this.#pool, jid);
  }

  jobs(page: JobPage): Promise<Job[]> {
    return jobs.page(this.#pool, page);
  }

  unfinishedJobs(now: number): Promise<Job[]> {
    return jobs.unfinished(this.#pool, now);
  }

  part(part: PartId): Promise<Part | undefined> {
    return parts.read(this.#pool, part);
  }

  endedParts(jid: string, ids: readonly string[]): Promise<Part[]> {
    return parts.ended(this.#pool, { jid, minions: ids });
  }

  outcomes(jid: string): Promise<Map<string, JobOutcome | undefined>> {
    return parts.outcomes(this.#pool, jid);
  }

  openParts(minion?: string): Promise<OpenPart[]> {
    return parts.open(this.#pool, minion);
  }

  heldParts(): Promise<OpenPart[]> {
    return parts.heldBy(this.#pool, this.masterId);
  }

  updatePart(jid: string, part: Part): Promise<boolean> {
    return this.#lane.writeMade(parts.update, () => parts.rowOf(jid, part, null));
  }

  declarePart(jid: string, part: Part): Promise<boolean> {
    return this.#lane.writeMade(parts.update, () => parts.rowOf(jid, part, this.masterId));
  }

  updateUnstarted(jid: string, ids: readonly string[], ending: Ending | undefined): Promise<number> {
    return this.#lane.write(parts.updateUnstarted, { jid, minions: ids, ending });
  }

  takeOver(jid: string, ids: readonly string[], from: string): Promise<string[]> {
    return this.#lane.write(parts.takeOver, { jid, minions: ids, from });
  }

  pruneJobs(bounds: { before?: string | undefined; now: number }): Promise<number> {
    return this.#lane.write(prune, bounds);
  }

  usedBytes(): Promise<number> {
    return usedBytes(this.#pool);
  }

  offersFor(minion: string, now: number): Promise<{ jid: string; sealed: Uint8Array }[]> {
    return offers.standingFor(this.#pool, minion, now);
  }

  awaitedMinions(now: number): Promise<string[]> {
    return offers.awaitedAt(this.#pool, this.masterId, now);
  }

  claimOffer({ jid, minion }: PartId, now: number): Promise<boolean> {
    return this.#lane.write(offers.claim, { jid, minion, now });
  }

  withdrawOffer(jid: string, now: number, ending: Ending): Promise<string[]> {
    return this.#lane.write(offers.withdraw, { jid, now, ending });
  }

  addRender({ jid, minion }: PartId, render: StoredRender): Promise<boolean> {
    return this.#lane.write(renders.add, { ...render, jid, minion });
  }

  render(part: PartId, name: string): Promise<Uint8Array | undefined> {
    return renders.read(this.#pool, part, name);
  }

  countRenders(part: PartId, target: string): Promise<number> {
    return renders.count(this.#pool, part, target);
  }

  note(name: string): Promise<Note | undefined> {
    return notes.read(this.#pool, name);
  }

  replaceNote(name: string, version: number, bytes: Uint8Array): Promise<boolean> {
    return this.#lane.write(notes.replace, { name, version, bytes });
  }

  noteNames(prefix: string): Promise<string[]> {
    return notes.names(this.#pool, prefix);
  }

  removeNotes(names: readonly string[]): Promise<void> {
    return this.#lane.write(notes.remove, names);
  }

  async close(): Promise<void> {
    await Promise.all([this.#lane.close(), this.#pool.close()]);
    await this.#seat?.leave();
  }
}
