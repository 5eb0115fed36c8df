import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { decodeAs, encode, makePrivateFolder, struct, valueSchema, type Dict, type Value } from '@brine/core';
import { compileTarget, mineAnswer, namesRemovedBy, parseTarget } from '@brine/target';
import type { MineEdit, MineQuery, TargetedMinion } from '@brine/target';
import * as z from 'zod/mini';
import { readRecords, writeRecords } from '../record-file';
import type { MineKeeper } from '../upstream/upstream';

const recordSchema = struct({ name: z.string(), value: valueSchema });

/** The mine of a minion with no master, which holds only its own values: a file each, so that no two edits collide. */
export class LocalMine implements MineKeeper {
  readonly #folder: string;

  constructor(
    cacheDir: string,
    private readonly nodegroups: Dict,
  ) {
    this.#folder = path.join(cacheDir, 'brine', 'mine');
  }

  read(query: MineQuery, asker: TargetedMinion): Dict {
    const target = parseTarget(query.expression, { type: query.type, nodegroups: this.nodegroups });
    const isWanted = compileTarget(target)(asker) === true && !query.excludesAsker;
    const values = isWanted ? this.#values() : new Map<string, Value>();
    return mineAnswer(query, (name) => new Map(values.has(name) ? [[asker.id, values.get(name) ?? null]] : []));
  }

  edit(edit: MineEdit): string[] {
    makePrivateFolder(this.#folder);
    for (const name of namesRemovedBy(edit, this.#values().keys())) fs.rmSync(this.#fileOf(name), { force: true });
    for (const { name, value } of edit.put)
      if (value !== undefined) writeRecords(this.#fileOf(name), [encode({ name, value })]);
    return [];
  }

  #fileOf(name: string): string {
    return path.join(this.#folder, createHash('sha256').update(name).digest('hex'));
  }

  #values(): Map<string, Value> {
    const files = fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder).filter((file) => !path.extname(file)) : [];
    const records = files.flatMap((file) => readRecords(path.join(this.#folder, file)) ?? []);
    return new Map(records.map((record) => decodeAs(recordSchema, record)).map(({ name, value }) => [name, value]));
  }
}
