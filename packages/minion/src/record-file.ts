import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { BrineError, errorCode, makePrivateFolder, syncFolder } from '@brine/core';

const FORMAT = 1;
const HEADER = Buffer.from(`brine journal ${FORMAT}\n`);
const PREFIX_BYTES = 8;

const fdatasync = promisify(fs.fdatasync);

/** An append-only file of records, each after its length and CRC-32. A torn last record costs only that record. */
export class RecordFile {
  readonly #file: string;
  #descriptor: number;
  #size: number;
  readonly #syncs = new Set<Promise<void>>();

  private constructor(file: string, size: number) {
    this.#file = file;
    this.#descriptor = fs.openSync(file, 'r+');
    this.#size = size;
    fs.ftruncateSync(this.#descriptor, size);
  }

  static open(file: string): { file: RecordFile; records: Buffer[] } {
    makePrivateFolder(path.dirname(file));
    const records = readRecords(file);
    if (!records) writeRecords(file, []);
    const size = (records ?? []).reduce((sum, record) => sum + PREFIX_BYTES + record.length, HEADER.length);
    return { file: new RecordFile(file, size), records: records ?? [] };
  }

  get size(): number {
    return this.#size;
  }

  /** The record survives the death of this process at once, and that of the host after `sync`. */
  append(record: Buffer): void {
    const bytes = framed(record);
    // A write that fails halfway leaves the size as it was, so the next record goes over what it left.
    for (let done = 0; done < bytes.length;) {
      done += fs.writeSync(this.#descriptor, bytes, done, bytes.length - done, this.#size + done);
    }
    this.#size += bytes.length;
  }

  async sync(): Promise<void> {
    const sync = fdatasync(this.#descriptor);
    this.#syncs.add(sync);
    await sync.finally(() => this.#syncs.delete(sync));
  }

  /** Replaces the file with one that holds only `records`. */
  rewrite(records: readonly Buffer[]): void {
    const bytes = Buffer.concat([HEADER, ...records.map(framed)]);
    const descriptor = replaceFile(this.#file, bytes);
    const old = this.#descriptor;
    void Promise.allSettled(this.#syncs).then(() => fs.closeSync(old));
    [this.#descriptor, this.#size] = [descriptor, bytes.length];
    syncFolder(path.dirname(this.#file));
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }
}

/** The whole records of a file, or undefined if there is no file. */
export function readRecords(file: string): Buffer[] | undefined {
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(file);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
  if (!bytes.subarray(0, HEADER.length).equals(HEADER)) {
    throw new BrineError(`${file} is not a journal of format ${FORMAT}; a newer release of Brine may have written it`);
  }
  const records: Buffer[] = [];
  for (let end = HEADER.length, record; (record = recordAt(bytes, end)); end += PREFIX_BYTES + record.length) {
    records.push(record);
  }
  return records;
}

/** Puts a file in place in one step that survives a loss of power. */
export function writeRecords(file: string, records: readonly Buffer[]): void {
  fs.closeSync(replaceFile(file, Buffer.concat([HEADER, ...records.map(framed)])));
  syncFolder(path.dirname(file));
}

/** Gives a descriptor of the new file. */
function replaceFile(file: string, bytes: Buffer): number {
  const draft = `${file}.new`;
  const descriptor = fs.openSync(draft, 'w', 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    fs.fsyncSync(descriptor);
    fs.renameSync(draft, file);
    return descriptor;
  } catch (error) {
    fs.closeSync(descriptor);
    throw error;
  }
}

function framed(record: Buffer): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(record.length, 0);
  prefix.writeUInt32BE(crc32(record), 4);
  return Buffer.concat([prefix, record]);
}

function recordAt(bytes: Buffer, offset: number): Buffer | undefined {
  const start = offset + PREFIX_BYTES;
  if (start > bytes.length) return undefined;
  const length = bytes.readUInt32BE(offset);
  const record = bytes.subarray(start, start + length);
  return length > 0 && record.length === length && crc32(record) === bytes.readUInt32BE(offset + 4)
    ? record
    : undefined;
}
