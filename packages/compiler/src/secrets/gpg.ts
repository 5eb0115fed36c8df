import { execFile } from 'node:child_process';
import { BrineError, errorCode } from '@brine/core';
import { statOf } from '../roots/disk';

const TIME_LIMIT_S = 30;
const LARGEST_PLAINTEXT_MB = 16;

/** The plaintext of one armored message, from the real `gpg`. */
export async function decryptWithGpg(message: string, keyFolder: string): Promise<Buffer> {
  if (!statOf(keyFolder)?.isDirectory()) throw new BrineError(`gpg_keydir, ${keyFolder}, is not a folder`);
  // A signature is not checked, as in Salt: the signer's key is seldom on the master.
  const args = [
    '--homedir',
    keyFolder,
    '--batch',
    '--no-tty',
    '--quiet',
    '--skip-verify',
    '--output',
    '-',
    '--decrypt',
  ];
  const limits = { timeout: TIME_LIMIT_S * 1000, maxBuffer: LARGEST_PLAINTEXT_MB * 2 ** 20 };
  return new Promise((resolve, reject) => {
    const child = execFile('gpg', args, { ...limits, encoding: 'buffer' }, (error, plaintext, complaint) => {
      if (!error) resolve(plaintext);
      else if (errorCode(error) === 'ENOENT') reject(new BrineError('gpg is not installed'));
      else if (error.killed) reject(new BrineError(`gpg took more than ${TIME_LIMIT_S} seconds`));
      else reject(new BrineError(complaint.toString().trim() || error.message));
    });
    // gpg may give up before it has read everything, and then says why.
    child.stdin?.on('error', () => undefined).end(`${message.replaceAll('\\n', '\n')}\n`);
  });
}
