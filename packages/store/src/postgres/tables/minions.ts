import { bytesSchema } from '@brine/core';
import * as z from 'zod/mini';
import { nameColumn } from '../../name-column';
import type { MinionData } from '../../store';
import type { Reader } from '../connection';
import { byteas, minionRow, sql } from '../sql';
import type { WriteKind } from '../write';
import { isAccepted } from './keys';

const dataRow = z.object({ id: nameColumn, grains: bytesSchema, pillar: bytesSchema });

export function read(reader: Reader, ids?: readonly string[]): Promise<MinionData[]> {
  const wanted = ids ? sql`id = ANY (${byteas(ids)})` : sql`true`;
  return reader.rows(dataRow, sql`SELECT id, grains, pillar FROM minions WHERE ${wanted}`);
}

export const save: WriteKind<MinionData, void> = {
  minionsOf: ({ id }) => [id],
  bytesOf: ({ grains, pillar }) => grains.length + pillar.length,
  async apply(transaction, data) {
    const ids = data.map(({ id }) => id);
    const [grains, pillars] = [data.map((each) => each.grains), data.map((each) => each.pillar)];
    const saved = await transaction.rows(
      minionRow,
      sql`
      INSERT INTO minions (id, grains, pillar)
      SELECT * FROM unnest(${byteas(ids)}, ${byteas(grains)}, ${byteas(pillars)}) AS given (id)
      WHERE ${isAccepted(sql`given.id`)}
      ON CONFLICT (id) DO UPDATE SET grains = excluded.grains, pillar = excluded.pillar
      RETURNING id AS minion`,
    );
    transaction.announce(
      'data',
      saved.map(({ minion }) => minion),
    );
  },
};
