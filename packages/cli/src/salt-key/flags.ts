import type { KeyState } from '@brine/core';
import { InvalidArgumentError, Option } from 'commander';
import { newCommand, type CommonFlags } from '../command';
import { withOutputFlags, type OutputFlags } from '../printer';

const ACTIONS = ['accept', 'reject', 'delete', 'finger', 'print'] as const;

const LISTS: readonly (readonly [RegExp, KeyState | 'all'])[] = [
  [/^acc/, 'accepted'],
  [/^(pre|un)/, 'pending'],
  [/^rej/, 'rejected'],
  [/^den/, 'denied'],
  [/^all$/, 'all'],
];

type Action = (typeof ACTIONS)[number];

export interface KeyFlags extends CommonFlags, OutputFlags, Partial<Record<Action, string>> {
  readonly list?: KeyState | 'all';
  readonly import?: string;
  readonly yes?: boolean;
  readonly quiet?: boolean;
  readonly includeAll?: boolean;
  readonly includeAccepted?: boolean;
  readonly includeRejected?: boolean;
  readonly includeDenied?: boolean;
}

/** What to do, and to which keys: globs with commas between them, or all if undefined. */
export interface KeyOrder {
  readonly action: Action;
  readonly globs: string | undefined;
}

export function parseKeyCommand(): { flags: KeyFlags; order: KeyOrder | undefined } {
  const meanings = {
    accept: 'accept',
    reject: 'reject',
    delete: 'delete',
    finger: 'show the fingerprints of',
    print: 'print',
  };
  const choices = [
    new Option('-L, --list-all', 'list all keys (the default)'),
    new Option('-l, --list <state>', 'list the keys that are acc, pre, rej or den').argParser(stateNamed),
    ...ACTIONS.flatMap((action) => [
      new Option(`-${action.charAt(0)}, --${action} <glob>`, `${meanings[action]} the keys that match`),
      new Option(`-${action.charAt(0).toUpperCase()}, --${action}-all`, `${meanings[action]} all keys`),
    ]),
    new Option('--import <file>', "accept the keys in Salt's output of key.public, or in standard input with -"),
  ];
  const command = newCommand('salt-key', "Lists, accepts, rejects and deletes minions' keys.");
  for (const choice of choices) {
    command.addOption(
      choice.conflicts(choices.filter((other) => other !== choice).map((other) => other.attributeName())),
    );
  }
  command
    .option('-y, --yes', 'do not ask before acting')
    .option('-q, --quiet', 'print nothing')
    .option('--include-accepted', 'reject accepted keys too')
    .option('--include-rejected', 'accept rejected keys too')
    .option('--include-denied', 'accept or reject denied keys too, in place of the key that stands')
    .option('--include-all', 'the same as --include-accepted --include-rejected');
  const flags = withOutputFlags(command).parse().opts<KeyFlags>();
  if (flags.import === '-' && !flags.yes) command.error('error: --import - needs --yes, since it cannot ask');
  const action = ACTIONS.find((each) => flags[each] !== undefined || command.getOptionValue(`${each}All`) === true);
  return { flags, order: action && { action, globs: flags[action] } };
}

function stateNamed(name: string): KeyState | 'all' {
  const state = LISTS.find(([pattern]) => pattern.test(name))?.[1];
  if (state) return state;
  throw new InvalidArgumentError('It must be acc, pre, rej, den or all.');
}
