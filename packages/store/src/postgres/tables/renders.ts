import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import type { PartId, StoredRender } from '../../store';
import type { Reader } from '../connection';
import { byteas, countRow, jids, minionRow, onlyChecking, sql } from '../sql';
import type { WriteKind } from '../write';
import { IS_OPEN, isPart } from './parts';

const renderRow = z.object({ sealed: bytesSchema });

export async function read(reader: Reader, part: PartId, name: string): Promise<Uint8Array | undefined> {
  const statement = sql`SELECT sealed FROM renders WHERE ${isPart(part)} AND sha256(name) = sha256(${name})`;
  return (await reader.rows(renderRow, statement))[0]?.sealed;
}

export async function count(reader: Reader, part: PartId, target: string): Promise<number> {
  const [row] = await reader.rows(
    countRow,
    sql`SELECT count(*) FROM renders WHERE ${isPart(part)} AND target = ${target}`,
  );
  return row?.count ?? 0;
}

export const add: WriteKind<PartId & StoredRender, boolean> = {
  minionsOf: ({ minion }) => [minion],
  bytesOf: ({ sealed }) => sealed.length,
  async apply(transaction, renders) {
    const column = (field: keyof StoredRender | 'minion') => byteas(renders.map((render) => render[field] ?? null));
    const added = await transaction.rows(
      minionRow,
      sql`
      INSERT INTO renders (jid, minion, name, target, sealed)
      SELECT given.* FROM unnest(${jids(renders)}, ${column('minion')}, ${column('name')}, ${column('target')}, ${column('sealed')})
        AS given (jid, minion, name, target, sealed)
      JOIN parts USING (jid, minion) WHERE ${onlyChecking(IS_OPEN)} FOR SHARE OF parts
      ON CONFLICT DO NOTHING
      RETURNING minion`,
    );
    const minions = new Set(added.map(({ minion }) => minion));
    return renders.map(({ minion }) => minions.has(minion.toWellFormed()));
  },
};
