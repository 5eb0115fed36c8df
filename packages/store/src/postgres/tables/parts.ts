import { bytesSchema, decodeAs, encode, endingSchema, OUTCOMES, type Ending, type JobOutcome } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import { JOB_ORIGINS, type OpenPart, type Part, type PartId } from '../../store';
import type { Reader } from '../connection';
import { areNamed, byteas, jids, jidText, minionRow, placeRow, onlyChecking, sql, texts, type Sql } from '../sql';
import { alone, type Transaction, type WriteKind } from '../write';

export interface PartRow extends PartId {
  readonly outcome: JobOutcome | null;
  readonly ending: Uint8Array | null;
  /** The holder that it gets when it is added, or that it must have to be updated. */
  readonly holder: string | null;
}

interface PartsOfJob {
  readonly jid: string;
  readonly minions: readonly string[];
}

const BYTES_AN_ANSWER = 8_000_000;

export const IS_OPEN = sql`(parts.outcome IS NULL OR parts.outcome = 'lost')`;
const ORIGIN = sql`(SELECT origin FROM jobs WHERE jobs.jid = parts.jid)`;
const OPEN_PART = sql`jid, minion, ${ORIGIN}, outcome IS NOT NULL AS "isLost"`;

const partRow = z.object({ minion: nameColumn, ending: z.nullable(bytesSchema) });
const outcomeRow = z.object({ minion: nameColumn, outcome: z.nullable(z.enum(OUTCOMES)) });
const openPartRow = z.object({ jid: z.string(), minion: nameColumn, origin: z.enum(JOB_ORIGINS), isLost: z.boolean() });

export function rowOf(jid: string, { minion, ending }: Part, holder: string | null): PartRow {
  return { jid, minion, outcome: ending?.outcome ?? null, ending: ending ? encode(ending) : null, holder };
}

export function tableOf(rows: readonly PartRow[]): Sql {
  const column = <Field extends keyof PartRow>(field: Field) => rows.map((row) => row[field]);
  return sql`
    unnest(
      ${jids(rows)}, ${byteas(column('minion'))}, ${texts(column('outcome'))}, ${byteas(column('ending'))},
      ${texts(column('holder'))}
    ) WITH ORDINALITY AS given (jid, minion, outcome, ending, holder, place)`;
}

export function isPart({ jid, minion }: PartId): Sql {
  return sql`jid = ${jidText(jid)} AND minion = ${minion}`;
}

export async function read(reader: Reader, part: PartId): Promise<Part | undefined> {
  return (await reader.rows(partRow, sql`SELECT minion, ending FROM parts WHERE ${isPart(part)}`)).map(decodePart)[0];
}

export async function ended(reader: Reader, parts: PartsOfJob): Promise<Part[]> {
  const rows = await reader.rows(
    partRow,
    sql`
    SELECT minion, ending FROM (
      SELECT minion, ending, sum(size) OVER (ORDER BY minion) - size AS bytes_before
      FROM parts WHERE ${isAmong(parts)} AND ending IS NOT NULL
    ) AS ended WHERE bytes_before < ${BYTES_AN_ANSWER}`,
  );
  return rows.map(decodePart);
}

export async function outcomes(reader: Reader, jid: string): Promise<Map<string, JobOutcome | undefined>> {
  const statement = sql`SELECT minion, outcome FROM parts WHERE jid = ${jidText(jid)} ORDER BY minion`;
  return new Map(
    (await reader.rows(outcomeRow, statement)).map(({ minion, outcome }) => [minion, outcome ?? undefined]),
  );
}

export function open(reader: Reader, minion?: string): Promise<OpenPart[]> {
  return openWhere(reader, minion === undefined ? sql`true` : sql`minion = ${minion}`);
}

export function heldBy(reader: Reader, holder: string): Promise<OpenPart[]> {
  return openWhere(reader, sql`holder = ${holder}`);
}

export function holdOpenParts(transaction: Transaction, minions: readonly string[]): Promise<OpenPart[]> {
  return transaction.rows(
    openPartRow,
    sql`
    WITH held AS (
      UPDATE parts SET holder = ${transaction.masterId}
      WHERE minion = ANY (${byteas(minions)}) AND ${IS_OPEN} AND ${ORIGIN} <> 'caller'
      RETURNING ${OPEN_PART}
    )
    SELECT * FROM held ORDER BY jid`,
  );
}

/** An update that had to wait for another master's checks its conditions again, the holder among them. */
export const update: WriteKind<PartRow, boolean> = {
  minionsOf: ({ minion }) => [minion],
  bytesOf: ({ ending }) => ending?.length ?? 0,
  async apply(transaction, rows) {
    const updated = await transaction.rows(
      placeRow,
      sql`
      WITH updated AS (
        UPDATE parts SET outcome = given.outcome, ending = given.ending
        FROM ${tableOf(rows)}
        WHERE parts.jid = given.jid AND parts.minion = given.minion AND ${onlyChecking(IS_OPEN)}
          AND (given.holder IS NULL OR given.holder = parts.holder)
        RETURNING parts.jid, parts.minion, parts.outcome, place
      ), cleared AS (
        DELETE FROM renders WHERE jid = ANY (ARRAY(SELECT DISTINCT jid FROM updated))
          AND ${onlyChecking(sql`(jid, minion) IN (SELECT jid, minion FROM updated WHERE outcome <> 'lost')`)}
      )
      SELECT place FROM updated`,
    );
    return areNamed(rows, updated);
  },
};

export const updateUnstarted = alone((transaction, parts: PartsOfJob & { readonly ending: Ending | undefined }) =>
  transaction.run(sql`
    UPDATE parts SET ${endingAs(parts.ending)}, holder = ${transaction.masterId}
    WHERE ${isAmong(parts)} AND outcome = 'not started'`),
);

export const takeOver = alone(async (transaction, parts: PartsOfJob & { readonly from: string }) => {
  const taken = await transaction.rows(
    minionRow,
    sql`
    UPDATE parts SET holder = ${transaction.masterId}
    WHERE ${isAmong(parts)} AND ${onlyChecking(sql`outcome IS NULL`)} AND holder = ${parts.from}
    RETURNING minion`,
  );
  return taken.map(({ minion }) => minion);
});

export function endingAs(ending: Ending | undefined): Sql {
  return sql`outcome = ${ending?.outcome ?? null}, ending = ${ending ? encode(ending) : null}`;
}

function isAmong({ jid, minions }: PartsOfJob): Sql {
  return sql`jid = ${jidText(jid)} AND minion = ANY (${byteas(minions)})`;
}

function openWhere(reader: Reader, condition: Sql): Promise<OpenPart[]> {
  return reader.rows(
    openPartRow,
    sql`SELECT ${OPEN_PART} FROM parts WHERE ${IS_OPEN} AND ${condition} ORDER BY minion, jid`,
  );
}

function decodePart({ minion, ending }: z.output<typeof partRow>): Part {
  return { minion, ending: ending ? decodeAs(endingSchema, ending) : undefined };
}
