import path from 'node:path';
import { decodeAs, describeError, encode, endingSchema, jidSchema, partialReturn } from '@brine/core';
import {
  stateResultSchema,
  tagged,
  type Ending,
  type FunctionReturn,
  type Logger,
  type StateResult,
} from '@brine/core';
import { selfStartedSchema, type SelfStarted } from '@brine/core';
import * as z from 'zod/mini';
import { RecordFile } from '../record-file';
import { sendable } from '../sendable';

const SMALLEST_SIZE_TO_COMPACT = 4 * 1024 * 1024;
/** No master offers a job twice, unless its store was restored from a backup. */
const CONFIRMED_JOBS_REMEMBERED = 4096;

/** Set for a job that began while the master was away, which therefore knows nothing of it. */
const own = z.optional(selfStartedSchema);

const entrySchema = tagged([
  z.object({ kind: z.literal('started'), jid: jidSchema, own }),
  z.object({ kind: z.literal('states'), jid: jidSchema, results: z.array(stateResultSchema) }),
  z.object({ kind: z.literal('ended'), jid: jidSchema, ending: endingSchema, own }),
  z.object({ kind: z.literal('confirmed'), jid: jidSchema }),
]);

type Entry = z.output<typeof entrySchema>;

/** The encoded entries that still matter for a job: all of them while it runs, and then only the last. */
interface HeldJob {
  readonly records: Buffer[];
  readonly hasEnded: boolean;
  readonly own: SelfStarted | undefined;
}

/**
 * The jobs that this minion has taken and whose endings the master has not yet confirmed. A failed write is logged and
 * stops nothing, because a job may be what frees a full disk; only a crash on top of it loses a return.
 */
export class Journal {
  readonly #file: RecordFile;
  readonly #log: Logger;
  readonly #held = new Map<string, HeldJob>();
  readonly #confirmed = new Set<string>();

  /** Opens the journal, and ends as interrupted each job that an earlier process left running. */
  constructor(cacheDir: string, log: Logger) {
    const { file, records } = RecordFile.open(path.join(cacheDir, 'brine', 'journal'));
    this.#file = file;
    this.#log = log;
    for (const record of records) this.#hold(decodeAs(entrySchema, record), Buffer.from(record));
    for (const [jid, { hasEnded, own }] of this.#held) {
      if (!hasEnded)
        this.#write({
          kind: 'ended',
          jid,
          own,
          ending: { outcome: 'interrupted', reason: 'the minion died in mid-job', result: this.statesOf(jid) },
        });
    }
  }

  get jids(): string[] {
    return [...this.#held.keys()];
  }

  get heldCount(): number {
    return this.#held.size;
  }

  holds(jid: string): boolean {
    return this.#held.has(jid);
  }

  hasTaken(jid: string): boolean {
    return this.#held.has(jid) || this.#confirmed.has(jid);
  }

  endingOf(jid: string): Ending | undefined {
    const [entry] = this.#held.get(jid)?.hasEnded ? this.#entriesOf(jid) : [];
    return entry?.kind === 'ended' ? entry.ending : undefined;
  }

  /** What a job that is cut short now has to show: the states that it has finished. */
  statesOf(jid: string): FunctionReturn | undefined {
    const results = this.#entriesOf(jid).flatMap((entry) => (entry.kind === 'states' ? entry.results : []));
    const partial = partialReturn(results);
    return partial && sendable(partial);
  }

  /** What the master has yet to learn of a job, if it was away when that began. */
  untoldStartOf(jid: string): SelfStarted | undefined {
    return this.#held.get(jid)?.own;
  }

  start(jid: string, own?: SelfStarted): Promise<void> {
    return this.#writeDurably({ kind: 'started', jid, own });
  }

  addStates(jid: string, results: StateResult[]): void {
    this.#write({ kind: 'states', jid, results });
  }

  end(jid: string, ending: Ending): Promise<void> {
    return this.#writeDurably({ kind: 'ended', jid, ending, own: this.untoldStartOf(jid) });
  }

  /** Needs no sync: if it is lost, the master is only sent the ending again. */
  confirm(jid: string): void {
    this.#write({ kind: 'confirmed', jid });
    if (this.#file.size < SMALLEST_SIZE_TO_COMPACT) return;
    const live = [...this.#held.values()].flatMap(({ records }) => records);
    const liveBytes = live.reduce((sum, record) => sum + record.length, 0);
    if (this.#file.size <= 2 * liveBytes) return;
    const remembered = () => [...this.#confirmed].map((each) => encode({ kind: 'confirmed', jid: each }));
    this.#try(() => this.#file.rewrite([...remembered(), ...live]));
  }

  close(): void {
    this.#file.close();
  }

  #entriesOf(jid: string): Entry[] {
    return (this.#held.get(jid)?.records ?? []).map((record) => decodeAs(entrySchema, record));
  }

  async #writeDurably(entry: Entry): Promise<void> {
    this.#write(entry);
    await this.#file.sync().catch((error: unknown) => this.#complain(error));
  }

  #write(entry: Entry): void {
    const record = encode(entry);
    this.#hold(entry, record);
    this.#try(() => this.#file.append(record));
  }

  #hold(entry: Entry, record: Buffer): void {
    const { kind, jid } = entry;
    if (kind === 'confirmed') this.#remember(jid);
    else if (kind === 'states') this.#held.get(jid)?.records.push(record);
    else this.#held.set(jid, { records: [record], hasEnded: kind === 'ended', own: entry.own });
  }

  #remember(jid: string): void {
    this.#held.delete(jid);
    this.#confirmed.add(jid);
    const [oldest = ''] = this.#confirmed;
    if (this.#confirmed.size > CONFIRMED_JOBS_REMEMBERED) this.#confirmed.delete(oldest);
  }

  #try(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#complain(error);
    }
  }

  #complain(error: unknown): void {
    this.#log.error(`cannot write to the journal, so a crash now would lose a return: ${describeError(error)}`);
  }
}
