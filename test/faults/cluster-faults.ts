import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../support/wait';
import type { Dice } from './dice';
import { LONGEST_ABSENCE_MS, LONGEST_SILENCE_MS, type Fault } from './faults';
import type { Rig } from './rig';

/** For about this long after jobs are set off, some are being sent and some run. */
const BUSY_MS = 700;
/** A link is sealed, so its messages are known by their size. A new one's first large message holds the grains. */
const BYTES = { ofPulse: 40, ofGrains: 1000 };
/** The second is a crash. */
const STOPS = ['fast', 'immediate'] as const;
type Stop = (typeof STOPS)[number];

/** The master of some minion, and then the other. */
function mastersOf(rig: Rig, minion: string): [own: string, other: string] {
  const { master } = rig.linkOf(minion);
  return [master, rig.masters.find((name) => name !== master) ?? master];
}

async function restartDatabase(rig: Rig, mode: Stop, absenceMs: number): Promise<void> {
  const { server } = rig.beginOutage();
  await server.stop(mode);
  await sleep(absenceMs);
  await server.start();
}

function outage(mode: Stop): Fault {
  return async (rig, dice) => {
    // One that is still starting would give up.
    await rig.waitForMasters();
    await restartDatabase(rig, mode, dice.below(LONGEST_SILENCE_MS));
  };
}

function loseAnswersTo(statement: string): Fault {
  return async (rig, dice, sendJobs) => {
    await rig.waitForEveryone();
    const [{ proxy }, luck] = [rig.beginOutage(), dice.for(`${statement} ${dice.below(1e9)}`)];
    proxy.onSend = (bytes, hangUp) => {
      if (bytes.includes(statement) && luck.below(3) === 0) hangUp();
    };
    for (let wave = 0; wave < 2; wave++) {
      sendJobs();
      await sleep(BUSY_MS);
    }
    proxy.onSend = undefined;
  };
}

/** Wakes a frozen master while the other runs jobs on a minion that has left it. */
async function wakeOnceLeft(rig: Rig, dice: Dice, [minion, frozen]: [string, string], sendJobs: () => void) {
  const other = rig.links.find((link) => link.minion === minion && link.master !== frozen);
  await waitFor(`${minion} to leave ${frozen}`, () => other?.proxy.isInUse);
  sendJobs();
  await sleep(BUSY_MS + dice.below(BUSY_MS));
  rig.fleet.daemon(frozen).signal('SIGCONT');
}

/** For two masters on one PostgreSQL. They suffer the faults of one master too. */
export const CLUSTER_FAULTS: Readonly<Record<string, Fault>> = {
  'restart the database': outage('fast'),
  'crash the database': outage('immediate'),
  /** The master cannot tell these writes from ones that failed. */
  "lose the database's answers to some commits": loseAnswersTo('COMMIT'),
  /** That costs a master its seat, in the middle of a handover. */
  "lose the database's answers to some letters": loseAnswersTo('INSERT INTO letters'),

  /** It dies with jobs that it has stored, and that the other has yet to take over. */
  async 'kill a master while the other is frozen'(rig, dice, sendJobs) {
    await rig.waitForEveryone();
    const [frozen, victim] = mastersOf(rig, dice.pick(rig.minions));
    rig.fleet.daemon(frozen).signal('SIGSTOP');
    sendJobs();
    await dice.pause(BUSY_MS);
    await rig.stop(victim, 'SIGKILL');
    rig.fleet.daemon(frozen).signal('SIGCONT');
    rig.launch(victim);
  },

  async 'kill a master, and leave it down until every minion has answered the other'(rig, dice, sendJobs) {
    await rig.waitForEveryone();
    const [victim, survivor] = mastersOf(rig, dice.pick(rig.minions));
    const killedAt = performance.now();
    await rig.stop(victim, 'SIGKILL');
    sendJobs();
    await rig.waitForAnswersThrough(survivor);
    rig.failoversMs.push(performance.now() - killedAt);
    rig.launch(victim);
  },

  async 'restart or crash the database while a master is down'(rig, dice) {
    await rig.waitForMasters();
    const [victim] = mastersOf(rig, dice.pick(rig.minions));
    await rig.stop(victim, 'SIGKILL');
    await dice.pause(LONGEST_ABSENCE_MS);
    await restartDatabase(rig, dice.pick(STOPS), dice.below(LONGEST_ABSENCE_MS));
    rig.launch(victim);
  },

  async 'restart or crash the database while a master is frozen'(rig, dice, sendJobs) {
    await rig.waitForMasters();
    const minion = dice.pick(rig.minions);
    const [victim] = mastersOf(rig, minion);
    rig.fleet.daemon(victim).signal('SIGSTOP');
    await dice.pause(LONGEST_ABSENCE_MS);
    await restartDatabase(rig, dice.pick(STOPS), dice.below(LONGEST_ABSENCE_MS));
    await wakeOnceLeft(rig, dice, [minion, victim], sendJobs);
  },

  async 'freeze a master until a minion has left it'(rig, dice, sendJobs) {
    await rig.waitForMasters();
    const minion = dice.pick(rig.minions);
    const [victim] = mastersOf(rig, minion);
    rig.fleet.daemon(victim).signal('SIGSTOP');
    sendJobs();
    await wakeOnceLeft(rig, dice, [minion, victim], sendJobs);
  },

  /** It wakes with an old list in its buffer. */
  async 'freeze a master as a minion lists its jobs'(rig, dice, sendJobs) {
    await rig.waitForEveryone();
    const minion = dice.pick(rig.minions);
    const old = rig.linkOf(minion);
    const { master, proxy } = rig.links.find((link) => link.minion === minion && link !== old) ?? old;
    let hasAnnounced = false;
    proxy.onSend = ({ length }) => {
      if (hasAnnounced && length > BYTES.ofPulse && length < BYTES.ofGrains) {
        rig.fleet.daemon(master).signal('SIGSTOP');
        proxy.onSend = undefined;
      }
      hasAnnounced ||= length > BYTES.ofGrains;
    };
    await waitFor(`${minion} to join ${master}`, () => {
      old.proxy.cut();
      return proxy.onSend === undefined;
    });
    await wakeOnceLeft(rig, dice, [minion, master], sendJobs);
  },
};
