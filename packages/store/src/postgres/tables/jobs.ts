import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import { decodeJob, encodeRequest } from '../../job-encoding';
import { JOB_ORIGINS, type Job, type JobPage, type Part, type StoredOffer } from '../../store';
import type { Reader } from '../connection';
import { byteas, integers, jids, jidText, minionRow, sql, texts, type Sql } from '../sql';
import type { Transaction, WriteKind } from '../write';
import { waitingJids } from './offers';
import { IS_OPEN, rowOf, tableOf, type PartRow } from './parts';

interface NewJob {
  readonly job: Job;
  readonly request: Uint8Array;
  readonly parts: readonly PartRow[];
  readonly offer?: StoredOffer | undefined;
}

const jobRow = z.object({ jid: z.string(), origin: z.enum(JOB_ORIGINS), request: bytesSchema });

export function newJob(job: Job, parts: readonly Part[], holder: string): NewJob {
  return { job, request: encodeRequest(job), parts: parts.map((part) => rowOf(job.jid, part, holder)) };
}

export async function read(reader: Reader, jid: string): Promise<Job | undefined> {
  return (await select(reader, sql`jid = ${jidText(jid)}`))[0];
}

export function page(reader: Reader, { after = '', before = '~', oldestFirst, limit }: JobPage): Promise<Job[]> {
  const order = oldestFirst ? sql`ASC` : sql`DESC`;
  return select(reader, sql`jid > ${jidText(after)} AND jid < ${jidText(before)} ORDER BY jid ${order} LIMIT ${limit}`);
}

export function unfinished(reader: Reader, now: number): Promise<Job[]> {
  return select(
    reader,
    sql`jid = ANY (ARRAY(SELECT jid FROM parts WHERE ${IS_OPEN} UNION ${waitingJids(now)})) ORDER BY jid`,
  );
}

export const add: WriteKind<NewJob, void> = { minionsOf, bytesOf, apply: insert };

/** Each has one part, and an `ownJid`. */
export const addEnded: WriteKind<NewJob, boolean> = {
  minionsOf,
  bytesOf,
  async apply(transaction, added) {
    const ownJids = added.map(({ job }) => job.ownJid ?? null);
    const rows = await transaction.rows(
      minionRow,
      sql`
      INSERT INTO own_jids
      SELECT * FROM unnest(${jids(added.map(({ job }) => job))}, ${byteas(added.flatMap(minionsOf))}, ${byteas(ownJids)})
      ON CONFLICT (minion, own_jid) DO NOTHING
      RETURNING minion`,
    );
    const minions = new Set(rows.map(({ minion }) => minion));
    const isNew = ({ parts }: NewJob) => parts.some(({ minion }) => minions.has(minion.toWellFormed()));
    await insert(transaction, added.filter(isNew));
    return added.map(isNew);
  },
};

function minionsOf({ parts }: NewJob): string[] {
  return parts.map(({ minion }) => minion);
}

function bytesOf({ request, parts, offer }: NewJob): number {
  const ofParts = parts.reduce((sum, { minion, ending }) => sum + 100 + minion.length + (ending?.length ?? 0), 0);
  return request.length + ofParts + (offer?.sealed.length ?? 0);
}

async function insert(transaction: Transaction, added: readonly NewJob[]): Promise<void> {
  const jobs = added.map(({ job }) => job);
  await transaction.run(sql`
    WITH added AS (
      INSERT INTO jobs (jid, origin, request, patience_ms, part_count) SELECT * FROM unnest(
        ${jids(jobs)},
        ${texts(jobs.map(({ origin }) => origin))},
        ${byteas(added.map(({ request }) => request))},
        ${integers(jobs.map(({ patienceMs }) => patienceMs ?? null))},
        ${integers(added.map(({ parts }) => parts.length))}
      )
    )
    INSERT INTO parts (jid, minion, outcome, ending, holder)
    SELECT jid, minion, outcome, ending, holder FROM ${tableOf(added.flatMap(({ parts }) => parts))}`);
  for (const { job, offer } of added) {
    if (offer)
      await transaction.run(sql`INSERT INTO offers VALUES (${jidText(job.jid)}, ${offer.until}, ${offer.sealed})`);
  }
}

async function select(reader: Reader, condition: Sql): Promise<Job[]> {
  return (await reader.rows(jobRow, sql`SELECT jid, origin, request FROM jobs WHERE ${condition}`)).map(decodeJob);
}
