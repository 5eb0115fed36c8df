import type { Awaitable, BrineError, Value } from '@brine/core';
import type { Draw } from '@brine/render';
import type { Keyring } from './secrets/keyring';

/**
 * Turns a compile into one that is only to be read. It leaves out what is at fault and goes on with the rest, runs no
 * program for pillar, and ends at the draft, after the master's transforms.
 */
export interface Rehearsal {
  /** The error may hold any of the secrets that `onSecrets` hears of, before or after. */
  readonly onFault: (error: BrineError) => void;
  readonly onSecrets: (secrets: readonly string[]) => void;
  /** Answers for an external pillar that is a command, a script, or a git remote that is not at hand. */
  readonly externalPillar: (name: string) => Awaitable<Value>;
  /** Answers for the clock and chance, in filters. */
  readonly draw: Draw;
  /** Takes the place of this machine's keys. */
  readonly keyring?: Pick<Keyring, 'decrypt'> | undefined;
}
