import { execFile } from 'node:child_process';
import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { BrineError } from '@brine/core';

const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const QUERY_SECONDS = 60;
const LONGEST_ANSWER = 64 * 1024 * 1024;

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** This process's PATH and then the system's folders, since cron's PATH leaves some out. */
export function programPath(): string {
  return process.env.PATH ? `${process.env.PATH}:${SYSTEM_PATH}` : SYSTEM_PATH;
}

/** Where a program is. */
export function which(name: string, searchPath = programPath()): string | undefined {
  if (name.includes('/')) return isProgram(name) ? name : undefined;
  const folders = searchPath.split(':').filter((folder) => folder !== '');
  return folders.map((folder) => resolve(folder, name)).find(isProgram);
}

export interface Answer {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Asks one of the system's programs, with no shell and in the C locale. Any exit status is an answer. */
export function query(program: string, args: readonly string[]): Promise<Answer> {
  const options = { env: { ...process.env, LC_ALL: 'C' }, timeout: QUERY_SECONDS * 1000, maxBuffer: LONGEST_ANSWER };
  return new Promise((answer, fail) => {
    const path = which(program);
    if (path === undefined) throw new BrineError(`the program ${program} is not installed`);
    execFile(path, args, options, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === 'number') answer({ status, stdout, stderr });
      else fail(new BrineError(`${program} gave no answer: ${error?.message ?? ''}`, { cause: error }));
    }).stdin?.end();
  });
}

/** The trimmed text of a file that not every system has or lets us read, such as those under /proc. */
export function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}
