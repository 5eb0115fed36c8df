import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, fchmodSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { which } from './query';

export interface Pipe {
  readonly reader: Readable;
  /** The descriptor to hand to a child, and then to close. */
  readonly writer: number;
}

/**
 * Real pipes for a child's output. What Node calls a pipe is a socket, on which `echo oops > /dev/stderr` fails, and
 * which two streams cannot share. There are none when the temporary folder is full or read-only.
 */
export function openPipes(count: number): Pipe[] {
  const paths = Array.from({ length: count }, () => join(tmpdir(), `brine-${randomUUID()}`));
  try {
    const { status } = spawnSync(which('mkfifo') ?? 'mkfifo', ['-m', '600', ...paths], { stdio: 'ignore', env: {} });
    return status === 0 ? paths.map(openPipe) : [];
  } finally {
    for (const path of paths) rmSync(path, { force: true });
  }
}

function openPipe(path: string): Pipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  rmSync(path);
  // Now that it has no name only its holders can open it again, and a child under another user is to be able to.
  fchmodSync(writer, 0o622);
  return { reader: new Socket({ fd, readable: true, writable: false }), writer };
}
