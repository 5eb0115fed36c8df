import fs from 'node:fs';
import { dirname } from 'node:path';
import { readSavedSchedule, savedScheduleFile, scheduleAsMapping, type WrittenEntry } from '@brine/config';
import { BrineError, dict, type Dict, type Value } from '@brine/core';
import { dumpYaml } from '@brine/formats';
import type { HostContext } from '@brine/functions';
import { entriesOf, inForce } from '@brine/schedule';
import { followLinks } from '../host/paths';
import { writeSettingsFile } from '../host/settings-file';

type Context = Pick<HostContext, 'opts' | 'pillar'>;

/** A minion's schedule as it stands. Only the saved part can be changed, and it outranks the rest. */
export class HostSchedule {
  readonly #configDir: string;
  /** What pillar and the config files hold. */
  readonly given: readonly WrittenEntry[];
  readonly saved: readonly WrittenEntry[];

  constructor({ opts, pillar }: Context) {
    const folder = opts.get('config_dir');
    if (typeof folder !== 'string') throw new BrineError('there is no schedule, because config_dir is not set');
    this.#configDir = folder;
    this.given = [
      ...entriesOf(pillar.get('schedule'), 'pillar schedule'),
      ...entriesOf(opts.get('schedule'), 'the setting schedule'),
    ];
    this.saved = readSavedSchedule(folder);
  }

  get entries(): WrittenEntry[] {
    return [...this.given, ...this.saved];
  }

  find(name: string): Value | undefined {
    return inForce(this.entries).get(name)?.value;
  }

  /** Undefined removes an entry. It never waits, so that two jobs of one minion cannot lose each other's change. */
  save(updates: ReadonlyMap<string, Value | undefined>): void {
    const schedule: Dict = scheduleAsMapping(readSavedSchedule(this.#configDir));
    for (const [name, value] of updates) {
      if (value === undefined) schedule.delete(name);
      else schedule.set(name, value);
    }
    const file = savedScheduleFile(this.#configDir);
    fs.mkdirSync(dirname(file), { recursive: true });
    // A job's arguments may be secret.
    writeSettingsFile(followLinks(file), dumpYaml(dict({ schedule }), { flow: false }), 0o600);
  }
}
