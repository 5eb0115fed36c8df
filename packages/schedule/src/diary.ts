import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { BrineError, errorCode, makePrivateFolder, syncFolder } from '@brine/core';

const FORMAT = 1;

const recordSchema = z.object({
  name: z.string(),
  timingText: z.string(),
  /** The time that the next run stands for, and when it is due with its splay. */
  next: z.optional(z.object({ slot: z.number(), due: z.number() })),
  /** The latest time of the calendar that has been dealt with. */
  lastSlot: z.optional(z.number()),
  lastRun: z.optional(z.number()),
});
const diarySchema = z.object({ format: z.literal(FORMAT), jobs: z.array(recordSchema) });

export type JobRecord = z.output<typeof recordSchema>;

export function encodeDiary(jobs: readonly JobRecord[]): Uint8Array {
  return Buffer.from(JSON.stringify({ format: FORMAT, jobs }));
}

export function decodeDiary(bytes: Uint8Array): JobRecord[] {
  return diarySchema.parse(JSON.parse(new TextDecoder().decode(bytes))).jobs;
}

/** When each scheduled job last ran and is next due, so that a restart neither repeats a run nor puts one off. */
export class Diary {
  readonly file: string;

  constructor(cacheDir: string) {
    this.file = path.join(cacheDir, 'brine', 'schedule.json');
  }

  read(): JobRecord[] {
    try {
      return decodeDiary(fs.readFileSync(this.file));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return [];
      throw new BrineError(`${this.file} cannot be read as format ${FORMAT}`, { cause: error });
    }
  }

  /** It is on the disk before a job begins, since the job may restart the host. */
  write(jobs: readonly JobRecord[]): void {
    const folder = makePrivateFolder(path.dirname(this.file));
    fs.writeFileSync(`${this.file}.new`, encodeDiary(jobs), { flush: true });
    fs.renameSync(`${this.file}.new`, this.file);
    syncFolder(folder);
  }
}
