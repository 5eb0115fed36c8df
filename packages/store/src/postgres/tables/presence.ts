import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import type { Presence } from '../../shared-store';
import type { OpenPart } from '../../store';
import type { Reader } from '../connection';
import { byteas, integers, minionRow, onlyChecking, sql, type Sql } from '../sql';
import type { WriteKind } from '../write';
import { isAccepted } from './keys';
import { holdOpenParts } from './parts';

interface Visit {
  readonly minion: string;
  readonly ticket: number;
}

const presenceRow = z.object({ minion: nameColumn, master: z.string(), ticket: z.int(), isConnected: z.boolean() });
const ticketRow = z.object({ ticket: z.int() });

export function read(reader: Reader, minions: readonly string[]): Promise<Presence[]> {
  return reader.rows(
    presenceRow,
    sql`
    SELECT minion, master, ticket, is_connected AS "isConnected" FROM presence WHERE minion = ANY (${byteas(minions)})`,
  );
}

export const newTicket: WriteKind<undefined, number> = {
  minionsOf: () => [],
  async apply(transaction, { length }) {
    const statement = sql`SELECT nextval('tickets') AS ticket FROM generate_series(1, ${length})`;
    return (await transaction.rows(ticketRow, statement)).map(({ ticket }) => ticket);
  },
};

/** A minion's row stays locked to the commit, so of two masters that claim it the higher ticket holds the parts last. */
export const claim: WriteKind<Visit, OpenPart[] | undefined> = {
  minionsOf: ({ minion }) => [minion],
  async apply(transaction, visits) {
    const rows = await transaction.rows(
      minionRow,
      sql`
      INSERT INTO presence SELECT minion, ${transaction.masterId}, ticket, true FROM ${tableOf(visits)}
      WHERE ${isAccepted(sql`given.minion`)} ORDER BY minion
      ON CONFLICT (minion) DO UPDATE SET master = excluded.master, ticket = excluded.ticket, is_connected = true
      WHERE presence.ticket <= excluded.ticket
      RETURNING minion`,
    );
    const claimed = new Map<string, OpenPart[]>(rows.map(({ minion }) => [minion, []]));
    for (const part of await holdOpenParts(transaction, [...claimed.keys()])) claimed.get(part.minion)?.push(part);
    transaction.announce('presence', claimed.keys());
    return visits.map(({ minion }) => claimed.get(minion.toWellFormed()));
  },
};

export const depart: WriteKind<Visit, void> = {
  minionsOf: ({ minion }) => [minion],
  async apply(transaction, visits) {
    const departed = await transaction.rows(
      minionRow,
      sql`
      UPDATE presence SET is_connected = false WHERE minion = ANY (${byteas(visits.map(({ minion }) => minion))})
        AND ${onlyChecking(sql`(minion, ticket) IN (SELECT * FROM ${tableOf(visits)})`)}
      RETURNING minion`,
    );
    transaction.announce(
      'presence',
      departed.map(({ minion }) => minion),
    );
  },
};

function tableOf(visits: readonly Visit[]): Sql {
  const [minions, tickets] = [visits.map(({ minion }) => minion), visits.map(({ ticket }) => ticket)];
  return sql`unnest(${byteas(minions)}, ${integers(tickets)}) AS given (minion, ticket)`;
}
