import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';

/** Whether tests with the real `gpg` can run here. In CI they must. */
export const hasGpg = spawnSync('gpg', ['--version']).status === 0 || process.env.CI === 'true';

/** A folder of gpg's with one new key. `close` stops the agent that gpg starts for it. */
export class GpgHome {
  constructor(readonly folder: string) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#gpg(['--passphrase', '', '--quick-generate-key', 'salt', 'future-default', 'default', 'never']);
  }

  encrypt(plaintext: string | Uint8Array, ...flags: string[]): string {
    return this.#gpg(['--armor', '--recipient', 'salt', ...flags, '--encrypt'], plaintext).trimEnd();
  }

  close(): void {
    execFileSync('gpgconf', ['--homedir', this.folder, '--kill', 'all']);
  }

  #gpg(args: string[], input?: string | Uint8Array): string {
    return execFileSync('gpg', ['--homedir', this.folder, '--batch', ...args], { input, stdio: 'pipe' }).toString();
  }
}

/** A value as a block of YAML, under a key that is indented by `depth` spaces. */
export function asBlock(text: string, depth = 0): string {
  return `|\n${text.replace(/^(?=.)/gm, ' '.repeat(depth + 2))}`;
}
