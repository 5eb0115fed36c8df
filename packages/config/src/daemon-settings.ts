import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { dict, LOG_LEVELS, type Dict, type LogLevel } from '@brine/core';
import { configuredSchedule, judgedLater, scheduleAsMapping, type WrittenEntry } from './automation';
import { withoutCredentials } from './git/address';
import { readGitSettings, type GitSettings } from './git/settings';
import { flag, optionalText, port, text } from './kinds';
import { logLevelNamed, SALT_LOG_LEVELS } from './log-levels';
import { outputShape } from './output-settings';
import { underRoot } from './paths';
import { DEFAULT_PORTS, defaultPaths, type Role } from './places';
import { isSyslogAddress, type ConfigReport } from './review';
import { treeSettingsShape } from './tree-settings';
import type { WrittenConfig } from './written-config';

export interface LoadedConfig<Settings> {
  readonly settings: Settings;
  /** What templates see as `opts`: all that the files hold, and the defaults that trees read. */
  readonly opts: Dict;
  readonly report: ConfigReport;
}

/** The settings that the master and the minion share. */
export function daemonShape(role: Role) {
  const paths = defaultPaths(role);
  return {
    ...treeSettingsShape,
    ...outputShape(),
    // The review names a source that Brine lacks, together with the other fatal settings.
    ext_pillar: z.catch(treeSettingsShape.ext_pillar, () => []),
    environment: treeSettingsShape.saltenv,
    root_dir: text('/'),
    pki_dir: text(paths.pki_dir),
    cachedir: text(paths.cachedir),
    sock_dir: text(paths.sock_dir),
    pidfile: text(paths.pidfile),
    user: optionalText(),
    ipv6: flag(false),
    publish_port: port(DEFAULT_PORTS.publish),
    failhard: flag(false),
    schedule: judgedLater(),
    pillar_raise_on_missing: flag(false),
    log_file: text(paths.log_file),
    log_level: z._default(logLevel(), 'warn'),
    log_level_logfile: z.optional(logLevel()),
  };
}

type CheckedSettings = z.output<z.ZodMiniObject<ReturnType<typeof daemonShape>>>;

export type DaemonSettings = Omit<CheckedSettings, 'schedule'> & {
  readonly schedule: readonly WrittenEntry[];
  /** The config folder, absolute. */
  readonly config_dir: string;
  readonly log_level_logfile: LogLevel;
  /** Absent unless a tree or pillar comes from git. */
  readonly git?: GitSettings | undefined;
};

/** The shared settings that depend on others. */
export function derivedSettings(checked: CheckedSettings, config: WrittenConfig) {
  const { role, dir } = config;
  const root = checked.root_dir;
  return {
    config_dir: dir,
    schedule: configuredSchedule(config),
    git: readGitSettings(config.values),
    saltenv: checked.saltenv ?? checked.environment,
    root_dir: resolve(root),
    pki_dir: underRoot(root, checked.pki_dir),
    cachedir: underRoot(root, checked.cachedir),
    sock_dir: underRoot(root, checked.sock_dir),
    pidfile: underRoot(root, checked.pidfile),
    log_file: underRoot(root, isSyslogAddress(checked.log_file) ? defaultPaths(role).log_file : checked.log_file),
    log_level_logfile: checked.log_level_logfile ?? checked.log_level,
  };
}

export function daemonOpts({ role, values }: WrittenConfig, settings: DaemonSettings, own: Dict): Dict {
  const { config_dir, root_dir, pki_dir, cachedir, sock_dir, pidfile, log_file, failhard, publish_port } = settings;
  return new Map([
    ...dict({ test: false, log_level: 'warning', hash_type: 'sha256' }),
    ...dict({ __role: role, __cli: `salt-${role}` }),
    ...values,
    ...withoutCredentials(values),
    ...dict({ config_dir, root_dir, pki_dir, cachedir, sock_dir, pidfile, log_file, failhard, publish_port }),
    ...dict({ conf_file: join(config_dir, role), renderer: settings.renderer, user: settings.user ?? currentUser() }),
    ...dict({ saltenv: settings.saltenv, pillarenv: settings.pillarenv }),
    ...dict({ schedule: scheduleAsMapping(settings.schedule) }),
    ...own,
  ]);
}

function logLevel() {
  const levelOf = (name: unknown) => (typeof name === 'string' ? logLevelNamed(name) : undefined);
  return z.pipe(z.transform(levelOf), z.enum(LOG_LEVELS, `expected one of ${Object.keys(SALT_LOG_LEVELS).join(', ')}`));
}

function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return String(process.getuid?.());
  }
}
