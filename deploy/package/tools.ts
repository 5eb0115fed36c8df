import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { BrineError, describeError } from '@brine/core';

/** What is to be built, and where it goes. */
export interface Order {
  readonly version: string;
  readonly revision: number;
  readonly isFast: boolean;
  readonly folder: string;
}

/** Runs a program that must succeed, and gives its output. */
export function run(program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8' });
  if (error) throw new BrineError(`cannot run ${program}: ${describeError(error)}. Install it, or give --formats`);
  if (status !== 0) throw new BrineError(`${program} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Makes the folder that `file` goes in, and gives its path. */
export function placeFor(...parts: string[]): string {
  const file = path.join(...parts);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return file;
}
