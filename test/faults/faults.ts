import type { Dice } from './dice';
import { PULSE_MS, type Rig } from './rig';

/** Breaks something for a while, and mends it. Jobs are under way as it begins, and `sendJobs` sets off some more. */
export type Fault = (rig: Rig, dice: Dice, sendJobs: () => void) => Promise<void>;

/** About half of all silences are long enough for the other side to give the link up. */
export const LONGEST_SILENCE_MS = 8 * PULSE_MS;
export const LONGEST_ABSENCE_MS = 600;

function restart(kind: 'masters' | 'minions', signal: 'SIGKILL' | 'SIGTERM'): Fault {
  return async (rig, dice) => {
    const name = dice.pick(rig[kind]);
    await rig.stop(name, signal);
    await dice.pause(LONGEST_ABSENCE_MS);
    rig.launch(name);
  };
}

function freeze(kind: 'masters' | 'minions'): Fault {
  return async (rig, dice) => {
    const daemon = rig.fleet.daemon(dice.pick(rig[kind]));
    daemon.signal('SIGSTOP');
    await dice.pause(LONGEST_SILENCE_MS);
    daemon.signal('SIGCONT');
  };
}

export const FAULTS: Readonly<Record<string, Fault>> = {
  'kill a master': restart('masters', 'SIGKILL'),
  'stop a master': restart('masters', 'SIGTERM'),
  'freeze a master': freeze('masters'),
  'kill a minion': restart('minions', 'SIGKILL'),
  'stop a minion': restart('minions', 'SIGTERM'),
  'freeze a minion': freeze('minions'),

  /** What ends in between is then on the minions' disks and nowhere else. */
  async 'kill every master, then every minion'(rig, dice) {
    await Promise.all(rig.masters.map((name) => rig.stop(name, 'SIGKILL')));
    await dice.pause(LONGEST_ABSENCE_MS);
    await Promise.all(rig.minions.map((name) => rig.stop(name, 'SIGKILL')));
    for (const name of [...rig.minions, ...rig.masters]) rig.launch(name);
  },

  async 'cut a link, again and again'(rig, dice) {
    const minion = dice.pick(rig.minions);
    for (let cuts = 0; cuts < 5; cuts++) {
      rig.linkOf(minion).proxy.cut();
      await dice.pause(200);
    }
  },

  async 'stall a link'(rig, dice) {
    const link = rig.linkOf(dice.pick(rig.minions)).proxy;
    link.stall();
    await dice.pause(LONGEST_SILENCE_MS);
    link.resume();
  },

  async 'stall a link, then kill its minion'(rig, dice) {
    const minion = dice.pick(rig.minions);
    const link = rig.linkOf(minion).proxy;
    link.stall();
    await dice.pause(LONGEST_SILENCE_MS);
    await rig.stop(minion, 'SIGKILL');
    link.cut();
    link.resume();
    rig.launch(minion);
  },
};
