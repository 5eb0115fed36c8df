import type { DaemonSettings, LoadedConfig } from '@brine/config';
import { createLogger, describeError, dict, type Dict, type Logger, type LogLevel } from '@brine/core';
import { EXIT, newCommand, type CommonFlags } from '../command';
import { logLevelOption, logToStandardError } from '../logging';
import type { Checks } from './config-check';
import { assertNothingFatal } from './config-report';
import { keepMemorySmall } from './memory';
import { writePidfile } from './pidfile';
import { becomeUser } from './user';

interface DaemonFlags extends CommonFlags {
  readonly checkConfig?: boolean;
  readonly logLevel?: LogLevel;
  readonly logFileLevel?: LogLevel;
  readonly logFile?: string;
  readonly pidFile?: string;
  readonly user?: string;
}

export interface DaemonKind<Settings extends DaemonSettings> extends Checks<Settings> {
  readonly role: 'master' | 'minion';
  /** For a daemon that is not named after the config files that it reads. */
  readonly command?: string;
  readonly description: string;
  /** Set when a site's code runs in the daemon's own process, where a timer or a listener of it may throw. */
  readonly runsSiteCode?: boolean;
  readonly loadConfig: (dir: string, overrides: Dict) => LoadedConfig<Settings>;
  readonly start: (setup: {
    config: LoadedConfig<Settings>;
    reloadConfig: () => LoadedConfig<Settings>;
    log: Logger;
  }) => Promise<Daemon>;
}

interface Daemon {
  stop(): Promise<void>;
  /** Resolves when no job is running. */
  untilIdle?(): Promise<void>;
}

/** A daemon's life in the foreground, from its command line to a clean stop on SIGTERM or SIGINT. */
export async function runDaemon<Settings extends DaemonSettings>(kind: DaemonKind<Settings>): Promise<number> {
  // The starter sets these for the daemon alone, not for the commands that it runs.
  delete process.env.MALLOC_ARENA_MAX;
  delete process.env.MALLOC_MMAP_THRESHOLD_;
  const flags = parseFlags(kind);
  const overrides = dict({ log_file: flags.logFile, pidfile: flags.pidFile, user: flags.user });
  const load = (more: Dict = dict()) => kind.loadConfig(flags.configDir, new Map([...overrides, ...more]));
  if (flags.checkConfig) {
    const { checkConfig } = await import('./config-check');
    return checkConfig({ dir: flags.configDir, role: kind.role, load }, kind);
  }
  const config = load();
  const { settings, report } = config;
  assertNothingFatal(report);

  const log = createLogger({
    console: { level: flags.logLevel ?? settings.log_level, write: logToStandardError },
    file: { level: flags.logFileLevel ?? settings.log_level_logfile, path: settings.log_file },
  });
  // Neither a terminal that has gone nor a fault in one job's code may take down all the other jobs.
  process.stderr.on('error', () => undefined);
  process.on('unhandledRejection', (error) => log.error(`an internal error: ${traceOf(error)}`));
  if (kind.runsSiteCode) process.on('uncaughtException', (error) => log.error(`an uncaught error: ${traceOf(error)}`));
  for (const warning of report.warnings) log.warn(warning);

  const stopSignal = new Promise<string>((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const removePidfile = writePidfile(settings.pidfile, log);
  try {
    becomeUser(settings);
    const daemon = await kind.start({ config, reloadConfig: () => load(), log });
    const retirement = untilRetired(daemon, log);
    await keepMemorySmall();
    log.info(`stopping on ${await Promise.race([stopSignal, retirement])}`);
    await daemon.stop();
  } finally {
    removePidfile();
  }
  // What a job left running in the background must not hold the daemon up.
  process.exit(EXIT.ok);
}

/** An upgrade sends SIGHUP, which cuts no job short, however long it takes: one of them may be that upgrade. */
function untilRetired(daemon: Daemon, log: Logger): Promise<string> {
  return new Promise((resolve) => {
    if (!daemon.untilIdle) return;
    process.on('SIGHUP', (signal) => {
      log.info('will stop as soon as no job is running');
      void daemon.untilIdle?.().then(() => resolve(signal));
    });
  });
}

function parseFlags({
  role,
  command = `salt-${role}`,
  description,
}: Pick<DaemonKind<DaemonSettings>, 'role' | 'command' | 'description'>): DaemonFlags {
  return newCommand(command, description)
    .option('--check-config', 'report the settings that Brine would not honour, and start nothing')
    .addOption(logLevelOption())
    .addOption(logLevelOption('--log-file-level <level>', 'how much to write to the log file'))
    .option('--log-file <path>', 'the log file')
    .option('--pid-file <path>', 'the pidfile')
    .option('-u, --user <name>', 'the user to run as')
    .parse()
    .opts<DaemonFlags>();
}

function traceOf(error: unknown): string {
  return (error instanceof Error ? error.stack : undefined) ?? describeError(error);
}
