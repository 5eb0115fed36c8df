import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, fchmodSync, openSync, rmSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { which } from './query';

const LARGEST_BATCH = 64;
const SPARES_KEPT_MS = 1000;

export interface Pipe {
  readonly reader: Readable;
  /** The descriptor to hand to a child, and then to close. */
  readonly writer: number;
}

type Descriptors = readonly [reader: number, writer: number];

/** Making pipes costs a process, so while commands follow one another they are made in growing batches. */
class PipeSupply {
  readonly #spares: Descriptors[] = [];
  #batch = 2;
  #expiry: NodeJS.Timeout | undefined;

  take(count: number): Descriptors[] {
    if (this.#spares.length < count) {
      this.#spares.push(...makePipes(this.#batch));
      this.#batch = Math.min(this.#batch * 4, LARGEST_BATCH);
    }
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.#dropSpares(), SPARES_KEPT_MS).unref();
    return this.#spares.length < count ? [] : this.#spares.splice(0, count);
  }

  #dropSpares(): void {
    for (const descriptor of this.#spares.splice(0).flat()) closeSync(descriptor);
    this.#batch = 2;
  }
}

/** Descriptors are the process's, and an unused pipe carries nothing from one job to another. */
const supply = new PipeSupply();

/**
 * Real pipes for a child's output. What Node calls a pipe is a socket, on which `echo oops > /dev/stderr` fails, and
 * which two streams cannot share. There are none when the temporary folder is full or read-only.
 */
export function openPipes(count: 1 | 2): Pipe[] {
  return supply
    .take(count)
    .map(([fd, writer]) => ({ reader: new Socket({ fd, readable: true, writable: false }), writer }));
}

function makePipes(count: number): Descriptors[] {
  const paths = Array.from({ length: count }, () => join(tmpdir(), `brine-${randomUUID()}`));
  try {
    const { status } = spawnSync(which('mkfifo') ?? 'mkfifo', ['-m', '600', ...paths], { stdio: 'ignore', env: {} });
    if (status === 0) return paths.map(openPipe);
  } catch {
    // Out of descriptors, the command's own start says so.
  }
  for (const path of paths) rmSync(path, { force: true });
  return [];
}

function openPipe(path: string): Descriptors {
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  // Now that it has no name only its holders can open it again, and a child under another user is to be able to.
  fchmodSync(writer, 0o622);
  return [reader, writer];
}
