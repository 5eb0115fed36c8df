import * as z from 'zod/mini';
import { dict, type Dict } from '@brine/core';
import { parseSubnet } from '@brine/target';
import { readExternalAuth, type Realm } from './api/external-auth';
import { configuredReactor, judgedLater, type WrittenEntry } from './automation';
import { checkSettings } from './check-settings';
import { clientShape } from './client';
import { daemonOpts, daemonShape, derivedSettings, type DaemonSettings, type LoadedConfig } from './daemon-settings';
import { filledText, flag, numeric, port } from './kinds';
import { identityShape } from './minion-id';
import { DEFAULT_PORTS } from './places';
import { reviewSettings } from './review';
import { storeUrl } from './store-url';
import { readWrittenConfig } from './written-config';

const SECONDS_AN_HOUR = 3600;
const KEEP_JOBS_HOURS = 24;
const KEEP_JOBS_SECONDS = KEEP_JOBS_HOURS * SECONDS_AN_HOUR;

/** `salt-api` reads these from the master's files, and judges them itself. */
export const API_SETTINGS = [
  'rest_cherrypy',
  'netapi_enable_clients',
  'token_expire',
  'sharedsecret',
  'api_logfile',
  'api_pidfile',
];

export interface MasterSettings extends DaemonSettings {
  readonly interface: string;
  readonly ret_port: number;
  readonly auto_accept: boolean;
  /** In seconds. */
  readonly timeout: number;
  /** The URL of a PostgreSQL that masters share, which may hold a password. Without one the store is SQLite. */
  readonly store: string | undefined;
  /** 0 keeps jobs for ever. */
  readonly keep_jobs_seconds: number;
  /** The most megabytes that the store may hold before the oldest jobs go. 0 sets no limit. */
  readonly keep_jobs_megabytes: number;
  /** Subnets in CIDR form. When there are any, no other address can connect. */
  readonly allowed_addresses: readonly string[];
  /** In seconds. */
  readonly heartbeat_interval: number;
  /** The most render processes that run at once. */
  readonly worker_threads: number;
  readonly reactor: readonly WrittenEntry[];
  /** The most runner and wheel reactions that run at once. */
  readonly reactor_worker_threads: number;
  /** The most events that the reactor holds. */
  readonly reactor_worker_hwm: number;
  /** How often in a minute a reaction may set itself off. */
  readonly reactor_loop_limit: number;
  /** The access lists, by the name of their login. */
  readonly external_auth: ReadonlyMap<string, Realm>;
  /** Whether the list of `*` is also for users who have one of their own. */
  readonly permissive_acl: boolean;
}

export function masterShape() {
  return {
    ...daemonShape('master'),
    ...clientShape(),
    id: identityShape().id,
    interface: z.optional(filledText()),
    ret_port: port(DEFAULT_PORTS.ret),
    auto_accept: flag(false),
    store: storeUrl(),
    keep_jobs: numeric(z.number().check(z.gte(0)), KEEP_JOBS_HOURS),
    keep_jobs_seconds: numeric(z.number().check(z.gte(0)), KEEP_JOBS_SECONDS),
    keep_jobs_megabytes: numeric(z.number().check(z.gte(0)), 10_000),
    allowed_addresses: z._default(z.array(subnet()), []),
    heartbeat_interval: numeric(z.number().check(z.gte(0.1), z.lte(3600)), 10),
    worker_threads: numeric(z.int().check(z.gte(1)), 2),
    reactor: judgedLater(),
    reactor_worker_threads: numeric(z.int().check(z.gte(1)), 10),
    reactor_worker_hwm: numeric(z.int().check(z.gte(1)), 10_000),
    reactor_loop_limit: numeric(z.int().check(z.gte(0)), 30),
    external_auth: judgedLater(),
    permissive_acl: flag(false),
  };
}

function subnet() {
  const usualSpelling = z.transform((written: string) => parseSubnet(written)?.text);
  return z.pipe(z.pipe(z.string(), usualSpelling), z.string('expected an address, or a subnet such as 10.0.0.0/8'));
}

/** Reads `master` and what it includes from the folder `dir`. `overrides` outrank every file. */
export function loadMasterConfig(dir: string, overrides?: Dict): LoadedConfig<MasterSettings> {
  const config = readWrittenConfig(dir, 'master', overrides);
  const shape = masterShape();
  const { keep_jobs, ...checked } = checkSettings(config, shape);
  const settings = {
    ...checked,
    ...derivedSettings(checked, config),
    store: checked.store,
    reactor: configuredReactor(config),
    external_auth: readExternalAuth(config, checked.nodegroups),
    interface: checked.interface ?? (checked.ipv6 ? '::' : '0.0.0.0'),
    keep_jobs_seconds:
      checked.keep_jobs_seconds === KEEP_JOBS_SECONDS ? keep_jobs * SECONDS_AN_HOUR : checked.keep_jobs_seconds,
  };
  const { ret_port, auto_accept, timeout, keep_jobs_seconds, worker_threads } = settings;
  const own = dict({
    ...{ ret_port, auto_accept, timeout, keep_jobs_seconds, worker_threads },
    interface: settings.interface,
    file_client: 'local',
  });
  const opts = daemonOpts(config, settings, own);
  // Templates and minions can be shown the rest.
  opts.delete('sharedsecret');
  opts.delete('store');
  return { settings, opts, report: reviewSettings(config, [...Object.keys(shape), ...API_SETTINGS]) };
}
