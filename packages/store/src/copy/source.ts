import fs from 'node:fs';
import { BrineError, bytesSchema, describeError } from '@brine/core';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import * as z from 'zod/mini';
import { assertIntact } from '../sqlite/backup';
import type { CopiedRow, CopiedTable } from './copied-tables';

const BYTES_A_BATCH = 4_000_000;
const ROWS_A_BATCH = 5000;

const rowSchema = z.record(z.string(), z.nullable(bytesSchema));
const versionRow = z.object({ data_version: z.int() });

/** A SQLite store that is only read. */
export class Source {
  readonly #file: string;
  readonly #database: DatabaseSyncInstance;
  readonly #version: number;
  /** The driver's iterator does not keep its statement alive, and crashes once that has been collected. */
  #reading: StatementSyncInstance | undefined;

  constructor(file: string) {
    if (!fs.existsSync(file)) throw new BrineError(`there is no store at ${file}`);
    this.#file = file;
    try {
      this.#database = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
      this.#version = this.#presentVersion();
      assertIntact(file);
    } catch (cause) {
      throw new BrineError(`cannot read the store ${file}: ${describeError(cause)}`, { cause });
    }
  }

  *batchesOf({ name, columns, derived, order }: CopiedTable): Generator<CopiedRow[]> {
    const selected = Object.keys(columns).map((column) => `CAST(${derived?.[column] ?? column} AS BLOB)`);
    this.#reading = this.#database.prepare(`SELECT ${selected.join()} FROM ${name} ORDER BY ${order}`);
    let batch: CopiedRow[] = [];
    let bytes = 0;
    for (const found of this.#reading.iterate()) {
      const row = Object.values(rowSchema.parse(found));
      batch.push(row);
      bytes += row.reduce((sum, value) => sum + (value?.length ?? 0), 0);
      if (bytes < BYTES_A_BATCH && batch.length < ROWS_A_BATCH) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  }

  assertUnchanged(): void {
    if (this.#presentVersion() === this.#version) return;
    throw new BrineError(`${this.#file} was written to meanwhile, so the copy is discarded`);
  }

  close(): void {
    this.#database.close();
  }

  #presentVersion(): number {
    return versionRow.parse(this.#database.prepare('PRAGMA data_version').get()).data_version;
  }
}
