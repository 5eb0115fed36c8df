import { dict } from '@brine/core';
import { callOf, type Heard, type Order } from '../support/operator';
import type { Dice } from './dice';
import type { Rig } from './rig';

/** A job whose every command notes, in a file that Brine knows nothing of, which process of which minion ran it. */
export class TrialJob {
  /** Stands as the job's user, by which it can be found even if the master died before it told the jid. */
  readonly name: string;
  readonly minions: readonly string[];
  readonly waits: boolean;
  /** The names of its commands. Each prints its own. */
  readonly steps: readonly string[];
  readonly order: Order;
  readonly heard: Heard = { endings: [] };
  /** Whether its operator stayed connected until the master had no more to tell. */
  wasFollowed = false;
  /** Whether its operator was told that it runs nowhere. */
  wasRefused = false;

  constructor(number: number, rig: Rig, dice: Dice) {
    this.name = `job${number}`;
    const target = dice.pick(['*', '*', dice.pick(rig.minions)]);
    this.minions = target === '*' ? rig.minions : [target];
    this.waits = dice.below(5) === 0;
    const isBatch = !this.waits && target === '*' && dice.below(5) === 0;
    const isStateRun = dice.below(5) === 0;
    this.steps = (isStateRun ? ['a', 'b', 'c'] : ['a']).map((letter) => this.name + letter);
    // State runs wait for each other, so only the other jobs can be long enough to outlast a move.
    const seconds = [0, 0.05, 0.3, ...(isStateRun ? [] : [2])];
    // $PPID would not do: a minion may be killed before its command's shell has begun.
    const commands = this.steps.map(
      (step) => `echo ${step} {{ grains.pid }} >> ${rig.fleet.path(LEDGER)}; sleep ${dice.pick(seconds)}; echo ${step}`,
    );
    const [first = '', delayed = '', fetched = ''] = commands;
    // No minion has this one in its cache.
    if (isStateRun) rig.fleet.write({ [`salt/scripts/${this.name}`]: `#!/bin/sh\n${fetched}\n` });
    this.order = {
      target,
      call: isStateRun
        ? callOf('state.apply', ['steps'], { pillar: dict({ first, delayed, script: this.name }), queue: true })
        : callOf('cmd.run', commands, { template: 'jinja' }),
      user: this.name,
      timeoutSeconds: dice.pick([1, 1, 5]),
      whenOnlineSeconds: this.waits ? 3600 : undefined,
      batch: isBatch ? { size: { amount: dice.pick([1, 2]), isPercent: false }, waitSeconds: 0 } : undefined,
    };
  }
}

export const LEDGER = 'ledger';

/** After its first step the run needs a master twice more, and that may be another each time. */
export const STEPS_SLS = `first:
  cmd.run:
    - name: {{ pillar.first | json }}
    - template: jinja
    - delayed_render:
      - block: next
#!delayed_block next
after-{{ prev_ret.changes.stdout }}:
  cmd.run:
    - name: {{ pillar.delayed | json }}
    - template: jinja
#!end_delayed_block
fetched:
  cmd.script:
    - source: salt://scripts/{{ pillar.script }}
    - template: jinja
`;
