import { userInfo } from 'node:os';
import { DEFAULT_CONFIG_DIR } from '@brine/config';
import { BRINE_VERSION, commandName, describeError, errorCode, SALT_RELEASE } from '@brine/core';
import { printable } from '@brine/output';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';

export const EXIT = {
  ok: 0,
  failed: 1,
  noTarget: 2,
  noFunction: 42,
  usage: 64,
  interrupted: 130,
  brokenPipe: 141,
} as const;

export interface CommonFlags {
  readonly configDir: string;
}

/** A command with the flags that all of Salt's have. */
export function newCommand(name: string, description: string): Command {
  return new Command(commandName(name))
    .description(description)
    .version(`${name} ${SALT_RELEASE.text} (Brine ${BRINE_VERSION})`, '--version')
    .addOption(
      new Option('-c, --config-dir <dir>', 'the folder of the config files')
        .env('SALT_CONFIG_DIR')
        .default(DEFAULT_CONFIG_DIR),
    )
    .exitOverride();
}

/** Runs a command's whole life. Whatever goes wrong is one message, and the exit code says so. */
export function runCommand(main: () => Promise<number>): void {
  process.stdout.on('error', (error) => {
    if (errorCode(error) === 'EPIPE') process.exit(EXIT.brokenPipe);
    complain(`ERROR: cannot write the output: ${describeError(error)}`);
    process.exit(EXIT.failed);
  });
  // Until `main` says otherwise, so that a command whose work is dropped cannot pass for one that succeeded.
  process.exitCode = EXIT.failed;
  main().then(
    (code) => (process.exitCode = code),
    (error: unknown) => {
      if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
      else complain(`ERROR: ${describeError(error)}`);
    },
  );
}

export function complain(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function seconds(written: string): number {
  const longestTimer = 2 ** 31 / 1000;
  if (/^\d+(\.\d+)?$/.test(written) && Number(written) < longestTimer) return Number(written);
  throw new InvalidArgumentError('It must be a number of seconds.');
}

const SECONDS_IN = new Map(Object.entries({ '': 1, s: 1, m: 60, h: 3600, d: 86_400 }));
const LONGEST_DURATION = 366 * 86_400;

/** In seconds. */
export function duration(written: string): number {
  const parts = /^(\d+(\.\d+)?([smhd]|$))+$/.test(written) ? [...written.matchAll(/([\d.]+)(\D?)/g)] : [];
  const total = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_IN.get(unit) ?? 0), 0);
  if (total > 0 && total <= LONGEST_DURATION) return total;
  throw new InvalidArgumentError('It must be a time of up to a year, such as 90s, 30m, 1h30m or 7d.');
}

/** Who a job is recorded as started by. */
export function operatorName(): string {
  if (process.env.SUDO_USER) return `sudo_${process.env.SUDO_USER}`;
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return String(process.getuid?.());
  }
}
