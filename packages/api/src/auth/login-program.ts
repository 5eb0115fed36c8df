import { execFile } from 'node:child_process';
import { BrineError } from '@brine/core';

const PATIENCE_SECONDS = 10;
const MOST_OUTPUT_BYTES = 256 * 1024;

/**
 * Gives the user's groups, or undefined if the program refuses them. The name and the password are two lines on its
 * standard input, where no other process can read them.
 */
export function askProgram(
  [program, ...args]: readonly [string, ...string[]],
  name: string,
  password: string,
): Promise<string[] | undefined> {
  if (/[\r\n]/.test(password)) return Promise.resolve(undefined);
  const limits = { timeout: PATIENCE_SECONDS * 1000, killSignal: 'SIGKILL', maxBuffer: MOST_OUTPUT_BYTES } as const;
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(program, args, limits, (error, output) => {
      if (!error) resolve(output.split(/\r?\n/).filter(Boolean));
      else if (typeof error.code === 'number') resolve(undefined);
      else reject(new BrineError(error.killed ? `${program} gave no answer in ${PATIENCE_SECONDS} s` : error.message));
    });
    // It may decide without reading.
    stdin?.on('error', () => undefined).end(`${name}\n${password}\n`);
  });
}
