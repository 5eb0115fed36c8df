import path from 'node:path';
import { loadMinionConfig } from '@brine/config';
import {
  BrineError,
  createLogger,
  dict,
  saltCallsOf,
  str,
  type Call,
  type Dict,
  type FunctionReturn,
  type LogLevel,
  type StateResult,
} from '@brine/core';
import { parseArguments } from '@brine/formats';
import { UNKNOWN_FUNCTION_RETCODE } from '@brine/functions';
import {
  callLocally,
  callThroughMaster,
  readGrains,
  type CallerJob,
  type CallerReturn,
  type MinionSetup,
} from '@brine/minion';
import type { LiveProgress } from '@brine/output';
import { complain, EXIT, newCommand, operatorName, type CommonFlags } from './command';
import { assertNothingFatal } from './daemon/config-report';
import { becomeUser } from './daemon/user';
import { TRANSFORM_PROGRAM } from './helper-programs';
import { logLevelOption, logToStandardError } from './logging';
import { describePlan, isWorthApplying } from './plan-hint';
import { Printer, withOutputFlags, type OutputFlags } from './printer';

const LOCAL = 'local';

interface CallFlags extends CommonFlags, OutputFlags {
  readonly local?: boolean;
  readonly retcodePassthrough?: boolean;
  readonly fileRoot?: string[];
  readonly pillarRoot?: string[];
  readonly id?: string;
  readonly master?: string;
  readonly grains?: boolean;
  readonly metadata?: boolean;
  readonly logLevel?: LogLevel;
}

function parseCommandLine(): { flags: CallFlags; args: string[] } {
  const another = (folder: string, earlier: string[] | undefined) => [...(earlier ?? []), path.resolve(folder)];
  const command = withOutputFlags(
    newCommand('salt-call', 'Runs a function on this host, with its master or without one.')
      .argument('[function]', 'such as test.ping or state.apply')
      .argument('[arguments...]', 'values, or name=value, read as YAML')
      .option('--local', "use this host's own file and pillar roots, and no master")
      .option('--retcode-passthrough', "exit with the function's own code")
      .option('--file-root <dir>', 'the base file root, with --local', another)
      .option('--pillar-root <dir>', 'the base pillar root, with --local', another)
      .option('--id <id>', "the minion's id")
      .option('--master <host>', 'the master')
      .option('-g, --grains', 'print the grains')
      .option('--metadata', 'print the job around its return')
      .addOption(logLevelOption()),
  ).parse();
  return { flags: command.opts<CallFlags>(), args: command.args };
}

export async function saltCall(): Promise<number> {
  const { flags, args } = parseCommandLine();
  const [fun, ...words] = args;
  const setup = setUp(flags);
  const { settings } = setup.config;
  const printer = new Printer(flags, settings);
  if (flags.grains) {
    printer.print(dict({ [LOCAL]: await readGrains(setup) }));
    return EXIT.ok;
  }
  if (fun === undefined) {
    complain('ERROR: a function is needed, as in: salt-call test.ping');
    return EXIT.noFunction;
  }

  const call = { fun, ...parseArguments(words) };
  const signal = abortOnSignals();
  let revealed: FunctionReturn | undefined;
  const job: CallerJob = {
    calls: [call],
    user: operatorName(),
    signal,
    onResults: progressOn(printer.progress),
    onReveal: (result) => (revealed = result),
  };
  const perform = settings.file_client === 'local' ? callLocally : callThroughMaster;
  const ended = await perform(setup, job).finally(() => printer.progress?.close());
  const returned = { ...ended, result: revealed ?? ended.result };

  const { value, retcode, outputter, isError } = returned.result;
  if (flags.metadata) printer.print(dict({ [LOCAL]: metadataOf(returned, call, settings.id) }));
  else if (isError) complain(str(value));
  else printer.print(dict({ [LOCAL]: value }), outputter);
  if (printer.isForPeople && isWorthApplying(returned.result)) complain(describePlan(returned.jid));
  if (returned.outcome !== 'returned') {
    complain(`ERROR: the job was ${returned.outcome}: ${returned.reason ?? ''}`);
    return signal.aborted ? EXIT.interrupted : EXIT.failed;
  }
  if (retcode === 0) return EXIT.ok;
  const passesThrough = flags.retcodePassthrough ?? (isError && retcode === UNKNOWN_FUNCTION_RETCODE);
  // Only the low byte of an exit code survives, and a failure must not wrap round to 0.
  return (passesThrough && retcode & 0xff) || EXIT.failed;
}

function setUp(flags: CallFlags): MinionSetup {
  const overrides = dict({
    __cli: 'salt-call',
    file_client: flags.local && 'local',
    file_roots: flags.fileRoot && dict({ base: flags.fileRoot }),
    pillar_roots: flags.pillarRoot && dict({ base: flags.pillarRoot }),
    id: flags.id,
    master: flags.master,
  });
  const reloadConfig = () => loadMinionConfig(flags.configDir, overrides);
  const config = reloadConfig();
  const { settings, report } = config;
  if ((flags.fileRoot ?? flags.pillarRoot) && settings.file_client !== 'local') {
    throw new BrineError(
      '--file-root and --pillar-root need --local, since otherwise the master compiles its own tree',
    );
  }
  assertNothingFatal(report);
  if (process.getuid?.() === 0) becomeUser(settings);
  const log = createLogger({ console: { level: flags.logLevel ?? settings.log_level, write: logToStandardError } });
  for (const warning of report.warnings) log.info(warning);
  return { config, reloadConfig, log, transformProgram: TRANSFORM_PROGRAM };
}

/** The first signal stops the job and its commands. A second ends the process as usual. */
function abortOnSignals(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.once(name, () => stop.abort(new BrineError(`salt-call was stopped by ${name}`)));
  }
  return stop.signal;
}

function progressOn(display: LiveProgress | undefined): CallerJob['onResults'] {
  let [done, failed] = [0, 0];
  return (results: StateResult[], total: number) => {
    done += results.length;
    failed += results.filter(({ fields }) => fields.get('result') === false).length;
    display?.update(LOCAL, { done, total, failed, last: str(results.at(-1)?.fields.get('__id__') ?? '') });
  };
}

function metadataOf({ jid, result }: CallerReturn, call: Call, id: string): Dict {
  const { fun, args } = saltCallsOf([call]);
  return dict({ jid, return: result.value, retcode: result.retcode, id, fun, fun_args: args });
}
