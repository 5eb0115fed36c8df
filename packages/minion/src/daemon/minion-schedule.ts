import { readSavedSchedule, type WrittenEntry } from '@brine/config';
import { describeError, isTruthy, type Dict } from '@brine/core';
import { Diary, entriesOf, loadSchedule, Scheduler, whensOf } from '@brine/schedule';
import type { Minion } from '../minion';
import type { JobTaker } from './job-taker';

/** A daemon's schedule: that of its pillar, with the config files' over it, and the saved one over both. */
export class MinionSchedule {
  readonly #minion: Minion;
  readonly #scheduler: Scheduler;
  #saved: WrittenEntry[] | undefined;
  #reported: readonly string[] = [];

  constructor(minion: Minion, jobs: JobTaker, refresh: () => void) {
    this.#minion = minion;
    this.#scheduler = new Scheduler({
      run: ({ call, name, metadata, isReturned }) => jobs.startOwn({ call, schedule: name, metadata, isReturned }),
      refresh,
      diary: new Diary(minion.settings.cachedir),
      log: minion.log,
    });
  }

  load(pillar: Dict): void {
    const { settings, facts, log } = this.#minion;
    const faults = isTruthy(pillar.get('beacons') ?? null) ? ["pillar 'beacons' is not run: Brine has no beacons"] : [];
    try {
      this.#saved = readSavedSchedule(settings.config_dir);
    } catch (error) {
      faults.push(`the saved schedule stays as it was: ${describeError(error)}`);
    }
    const entries = [
      ...entriesOf(pillar.get('schedule'), 'pillar schedule'),
      ...settings.schedule,
      ...(this.#saved ?? []),
    ];
    const loaded = loadSchedule(entries, { whens: whensOf({ pillar, grains: facts.grains }) });
    faults.push(...loaded.faults);
    for (const fault of faults) if (!this.#reported.includes(fault)) log.error(fault);
    this.#reported = faults;
    this.#scheduler.set(loaded.jobs);
  }

  stop(): void {
    this.#scheduler.stop();
  }
}
