import { loadClientConfig } from '@brine/config';
import { BrineError, str, type Call } from '@brine/core';
import { dumpJson, parseArguments } from '@brine/formats';
import { bindArguments, flag, integer, oneOf, optional, text } from '@brine/functions';
import { groupFleet, printableLine } from '@brine/output';
import {
  ConnectionLostError,
  connectToMaster,
  fromOperator,
  hear,
  routes,
  toOperator,
  type Channel,
} from '@brine/transport';
import { complain, EXIT, newCommand, operatorName, seconds, type CommonFlags } from './command';
import { logLevelOption } from './logging';
import { isOrchestration, orchestrate, ownEnvironment } from './orchestrate';
import { Printer, withOutputFlags, type OutputFlags } from './printer';
import { askRunner } from './runner-call';

interface RunFlags extends CommonFlags, OutputFlags {
  readonly timeout?: number;
  readonly async?: boolean;
}

/** This one runner prints as it goes, so it runs here and not in the master. */
const stateEvent = {
  name: 'state.event',
  parameters: {
    tagmatch: optional(text, 'A glob on the tags.', '*'),
    count: optional(integer, 'How many events to wait for. The default is to go on for ever.', -1),
    quiet: optional(flag, 'Print nothing.', false),
    pretty: optional(flag, 'Print each payload over several lines.', false),
    node: optional(oneOf('master'), 'Whose events to listen to.', 'master'),
  },
};

const SHOWS_A_JOB = ['jobs.lookup_jid', 'jobs.list_job'];

export async function saltRun(): Promise<number> {
  const command = withOutputFlags(
    newCommand('salt-run', 'Runs a function on the master, such as jobs.list_jobs or manage.status.')
      .argument('[function]')
      .argument('[arguments...]', 'values, or name=value, read as YAML')
      .option('-t, --timeout <seconds>', 'how long state.drift and the manage functions wait for a minion', seconds)
      .option('--async', "print the job's id, and do not wait for its end")
      .addOption(logLevelOption().hideHelp()),
  ).parse();
  const flags = command.opts<RunFlags>();
  const [fun, ...words] = command.args;
  if (fun === undefined) {
    complain('ERROR: a function is needed, as in: salt-run jobs.list_jobs');
    return EXIT.noFunction;
  }
  const call = { fun, ...parseArguments(words) };
  if (flags.timeout !== undefined && /^manage\.|^state\.drift$/.test(fun)) call.kwargs.set('timeout', flags.timeout);
  const settings = loadClientConfig(flags.configDir);
  const printer = new Printer(flags, settings);
  if (flags.async && /^(store\.|nacl\.|state\.event$)/.test(fun)) {
    throw new BrineError(`${fun} runs in salt-run itself, so it cannot have --async`);
  }
  if (['store.backup', 'store.restore', 'store.migrate'].includes(fun)) {
    const { runStoreCommand } = await import('./store-commands');
    printer.print(await runStoreCommand(call, flags.configDir));
    return EXIT.ok;
  }
  if (fun.startsWith('nacl.')) {
    const { runNaclCommand } = await import('./nacl-commands');
    printer.print(runNaclCommand(call, flags.configDir));
    return EXIT.ok;
  }
  const master = await connectToMaster(settings.sock_dir);
  try {
    if (flags.async) return await start(master, call, printer);
    if (isOrchestration(fun)) return await orchestrate(master, call, printer);
    if (fun === 'state.drift') return await (await import('./drift')).printDrift(master, call, printer);
    if (printer.groupsMinions && SHOWS_A_JOB.includes(fun)) return await printGrouped(master, call, printer);
    return await (fun === stateEvent.name ? printEvents(master, call, printer) : run(master, call, printer));
  } catch (error) {
    throw error instanceof ConnectionLostError ? new BrineError(`lost the master: ${error.message}`) : error;
  } finally {
    master.lose('the command has ended');
  }
}

async function start(master: Channel, call: Call, printer: Printer): Promise<number> {
  const order = { call, user: operatorName(), environment: ownEnvironment(), follow: 'nothing' as const };
  const { value: jid } = await master.request(fromOperator.runner, order);
  printer.say(`Executed command with job ID: ${str(jid)}`);
  return EXIT.ok;
}

async function run(master: Channel, call: Call, printer: Printer): Promise<number> {
  const { value, retcode, outputter, isError } = await askRunner(master, call);
  if (isError) complain(str(value));
  else printer.print(value, outputter);
  return retcode === 0 ? EXIT.ok : EXIT.failed;
}

/** Only `jobs.list_job` tells every minion's outcome and exit code, so it answers for `jobs.lookup_jid` too. */
async function printGrouped(master: Channel, { args, kwargs }: Call, printer: Printer): Promise<number> {
  const named = new Map([...kwargs].filter(([name]) => name !== 'missing'));
  const { value, isError } = await askRunner(master, { fun: 'jobs.list_job', args, kwargs: named });
  if (isError) complain(str(value));
  else printer.printGroups(groupFleet((await import('./stored-job')).newsOfListedJob(value)));
  return isError ? EXIT.failed : EXIT.ok;
}

function printEvents(master: Channel, { args, kwargs }: Call, printer: Printer): Promise<number> {
  const { tagmatch, count, quiet, pretty } = bindArguments(stateEvent, args, kwargs);
  let seen = 0;
  return new Promise((resolve, reject) => {
    const heard = hear(toOperator.event, ({ tag, data }) => {
      if (seen === count) return;
      if (!quiet) printer.say(`${printableLine(tag)}\t${dumpJson(data, pretty ? { indent: 4, sortKeys: true } : {})}`);
      if (++seen === count) resolve(EXIT.ok);
    });
    master.serve(routes(heard), null);
    master.request(fromOperator.listen, tagmatch).catch(reject);
    if (count === 0) resolve(EXIT.ok);
  });
}
