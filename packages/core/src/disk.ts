import fs from 'node:fs';
import path from 'node:path';
import { BrineError, describeError } from './errors';

/** Makes a new or renamed entry of `folder` survive a loss of power. */
export function syncFolder(folder: string): void {
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Makes a folder that only its owner can enter. Folders made on the way to it get the usual mode. */
export function makePrivateFolder(folder: string): string {
  try {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch (error) {
    throw new BrineError(`cannot make the folder ${folder}: ${describeError(error)}`);
  }
}
