import fs from 'node:fs';
import { savedScheduleFile } from '@brine/config';
import { describeError, dict, equals, isTruthy, PILLAR_ERRORS_KEY, type Call, type Value } from '@brine/core';
import type { MinionSettings } from '@brine/config';
import type { Minion } from '../minion';
import type { JobTaker } from './job-taker';
import type { MinionSchedule } from './minion-schedule';

/** Starts a daemon's own jobs. It only watches for a schedule, and loads the code that runs one when there is one. */
export class SelfStarter {
  readonly #minion: Minion;
  readonly #jobs: JobTaker;
  #phase: 'waiting' | 'running' | 'stopped' = 'waiting';
  #schedule: MinionSchedule | undefined;
  #isLoading = false;
  /** The last pillar that compiled whole. A broken one must not end the job that would bring its repair. */
  #pillar = dict();
  #seen: Value = null;

  constructor(minion: Minion, jobs: JobTaker) {
    this.#minion = minion;
    this.#jobs = jobs;
  }

  /** Called once the minion has its pillar. */
  start(): void {
    if (this.#phase === 'waiting') {
      this.#phase = 'running';
      const call = startupCall(this.#minion.settings);
      if (call) void this.#jobs.startOwn({ call }).catch((error: unknown) => this.#complain('startup_states', error));
    }
    this.notice();
  }

  stop(): void {
    this.#phase = 'stopped';
    this.#schedule?.stop();
  }

  /** Takes up any change to the schedule. It costs one `stat` when there is none. */
  notice(): void {
    if (this.#phase !== 'running') return;
    try {
      const { pillar, settings, facts } = this.#minion;
      if (!pillar.has(PILLAR_ERRORS_KEY)) this.#pillar = pillar;
      const stat = fs.statSync(savedScheduleFile(settings.config_dir), { throwIfNoEntry: false, bigint: true });
      const ofPillar = ['schedule', 'beacons', 'whens'].map((key) => this.#pillar.get(key) ?? null);
      const seen = [...ofPillar, facts.grains.get('whens') ?? null, stat ? [stat.ino, stat.ctimeNs].join() : null];
      if (equals(seen, this.#seen)) return;
      this.#seen = seen;
      if (this.#schedule) this.#schedule.load(this.#pillar);
      else if (settings.schedule.length > 0 || seen.some(isTruthy)) void this.#load();
    } catch (error) {
      this.#complain('the schedule', error);
    }
  }

  async #load(): Promise<void> {
    if (this.#isLoading) return;
    this.#isLoading = true;
    const { MinionSchedule } = await import('./minion-schedule');
    this.#schedule = new MinionSchedule(this.#minion, this.#jobs, () => this.notice());
    this.#seen = null;
    this.notice();
  }

  #complain(what: string, error: unknown): void {
    this.#minion.log.error(`${what} failed: ${describeError(error)}`);
  }
}

function startupCall({ startup_states: kind, sls_list, top_file }: MinionSettings): Call | undefined {
  const args = { highstate: [], sls: [sls_list], top: [top_file ?? ''] };
  return kind && { fun: `state.${kind}`, args: args[kind], kwargs: new Map() };
}
