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

  constructor(number: number, rig: Rig, dice: Dice) {
    this.name = `job${number}`;
    const target = dice.pick(['*', '*', dice.pick(rig.minions)]);
    this.minions = target === '*' ? rig.minions : [target];
    this.waits = dice.below(5) === 0;
    const isStateRun = dice.below(5) === 0;
    this.steps = (isStateRun ? ['a', 'b'] : ['a']).map((letter) => this.name + letter);
    // $PPID would not do: a minion may be killed before its command's shell has begun.
    const commands = this.steps.map(
      (step) =>
        `echo ${step} {{ grains.pid }} >> ${rig.fleet.path(LEDGER)}; sleep ${dice.pick([0, 0.05, 0.3])}; echo ${step}`,
    );
    this.order = {
      target,
      call: isStateRun
        ? callOf('state.apply', ['steps'], { pillar: dict({ commands }), queue: true })
        : callOf('cmd.run', commands, { template: 'jinja' }),
      user: this.name,
      timeoutSeconds: dice.pick([1, 1, 5]),
      whenOnlineSeconds: this.waits ? 3600 : undefined,
    };
  }
}

export const LEDGER = 'ledger';

export const STEPS_SLS = `{% for command in pillar.commands %}
step{{ loop.index }}:
  cmd.run:
    - name: {{ command | json }}
    - template: jinja
{% endfor %}`;
