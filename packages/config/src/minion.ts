import { join } from 'node:path';
import * as z from 'zod/mini';
import { dict, dictSchema, valueSchema, type Dict } from '@brine/core';
import { startupShape } from './automation';
import { checkSettings } from './check-settings';
import { readConfigFile } from './config-file';
import { daemonOpts, daemonShape, derivedSettings, type DaemonSettings, type LoadedConfig } from './daemon-settings';
import { flag, numeric, optionalText, port } from './kinds';
import { mastersOf, mastersSchema, type Masters } from './master-address';
import { chooseIdentity, identityShape, type Identity } from './minion-id';
import { DEFAULT_PORTS } from './places';
import { reviewSettings } from './review';
import { readWrittenConfig } from './written-config';

/** Three weeks, in minutes. A timer cannot wait much longer. */
const LONGEST_MINE_INTERVAL = 30_240;

export interface MinionSettings extends DaemonSettings, Identity {
  readonly masters: Masters;
  /** The first master's. */
  readonly master_port: number;
  readonly random_master: boolean;
  readonly master_finger?: string | undefined;
  /** The `grains` file with the `grains` setting over it. Both outrank what is read from the host. */
  readonly grains: Dict;
  readonly file_client: 'remote' | 'local';
  /** False with `master_type: disable`, for a daemon that only runs its own schedule. */
  readonly hasMaster: boolean;
  readonly startup_states?: 'highstate' | 'sls' | 'top' | undefined;
  readonly sls_list: string | string[];
  readonly top_file?: string | undefined;
  readonly test: boolean;
  readonly state_queue: boolean;
  readonly mine_enabled: boolean;
  /** In minutes. */
  readonly mine_interval: number;
  /** In seconds. */
  readonly acceptance_wait_time: number;
  /** In milliseconds. */
  readonly recon_default: number;
  /** In milliseconds. */
  readonly recon_max: number;
}

export function minionShape() {
  const wait = z.number().check(z.gt(0));
  return {
    ...daemonShape('minion'),
    ...identityShape(),
    ...startupShape(),
    master: mastersSchema(),
    master_port: port(DEFAULT_PORTS.ret),
    random_master: flag(false),
    master_shuffle: flag(false),
    master_finger: optionalText(),
    grains: z.optional(dictSchema),
    file_client: z._default(z.enum(['remote', 'local']), 'remote'),
    test: flag(false),
    backup_mode: z.optional(z.literal(['', false, 'minion', 'both'], 'expected minion or both')),
    ca_bundle: optionalText(),
    enable_fqdns_grains: flag(true),
    mine_enabled: flag(true),
    mine_interval: numeric(wait.check(z.lte(LONGEST_MINE_INTERVAL)), 60),
    mine_functions: z.optional(z.union([dictSchema, z.array(valueSchema)], 'expected a mapping of names to arguments')),
    start_event_grains: z.optional(z.array(z.string())),
    cmd_safe: flag(true),
    obfuscate_templates: flag(false),
    state_queue: z.pipe(z.transform(lengthAsFlag), flag(false)),
    acceptance_wait_time: numeric(wait, 10),
    recon_default: numeric(wait, 1000),
    recon_max: numeric(wait, 10_000),
  };
}

/** Reads `minion`, what it includes, `minion_id` and `grains` from the folder `dir`. `overrides` outrank every file. */
export function loadMinionConfig(dir: string, overrides?: Dict): LoadedConfig<MinionSettings> {
  const config = readWrittenConfig(dir, 'minion', overrides);
  const shape = minionShape();
  const checked = checkSettings(config, shape);
  const derived = derivedSettings(checked, config);
  const masters = mastersOf(checked, (config.values.get('publish_port') ?? null) !== null);
  const settings: MinionSettings = {
    ...checked,
    ...derived,
    ...chooseIdentity({ ...checked, ...derived }),
    hasMaster: config.values.get('master_type') !== 'disable',
    masters,
    master_port: masters[0].port,
    random_master: checked.random_master || checked.master_shuffle,
    grains: new Map([...(readConfigFile(join(config.dir, 'grains'))?.values ?? []), ...(checked.grains ?? [])]),
  };
  const { id, master_port, file_client, test, state_queue } = settings;
  const master = masters[0].host;
  const opts = daemonOpts(config, settings, dict({ id, master, master_port, file_client, test, state_queue }));
  if (masters.length > 1) opts.set('master_list', config.values.get('master') ?? null);
  return { settings, opts, report: reviewSettings(config, Object.keys(shape)) };
}

// Salt also takes the length of the queue.
function lengthAsFlag(written: unknown): unknown {
  return typeof written === 'number' ? written > 0 : written;
}
