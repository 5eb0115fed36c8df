import { loadClientConfig } from '@brine/config';
import { BrineError, type Call } from '@brine/core';
import { ConnectionLostError, connectToMaster, fromOperator, hear, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Route, Selection } from '@brine/transport';
import { parseCalls } from '../calls';
import { complain, EXIT, operatorName } from '../command';
import { Printer } from '../printer';
import { saltCommand, targetOf, type SaltFlags } from './flags';
import { JobDisplay, UNKNOWN_MINION } from './job-display';

export async function salt(): Promise<number> {
  const command = saltCommand().parse();
  const flags = command.opts<SaltFlags>();
  const [expression, functions, ...words] = command.args;
  if (expression === undefined || (functions === undefined && !flags.previewTarget)) {
    complain("ERROR: a target and a function are needed, as in: salt '*' test.ping");
    return EXIT.noFunction;
  }
  const target = targetOf(command, expression);
  const calls: Call[] = functions === undefined ? [] : parseCalls(functions, words);
  const settings = loadClientConfig(flags.configDir);
  const printer = new Printer(flags, settings);
  const master = await connectToMaster(settings.sock_dir);
  try {
    if (flags.previewTarget) return preview(await master.request(fromOperator.preview, target), printer);
    const follow = flags.async ? 'nothing' : printer.progress ? 'progress' : 'endings';
    const timeoutSeconds = flags.timeout ?? settings.timeout;
    const times = { timeoutSeconds, whenOnlineSeconds: flags.whenOnline };
    return await publish(master, { target, calls, user: operatorName(), ...times, follow }, printer, flags);
  } finally {
    master.lose('the command has ended');
  }
}

function preview(selection: Selection, printer: Printer): number {
  if (selection.kind === 'bad-target' || selection.minions.length === 0) return explainEmpty(selection, printer);
  printer.print(selection.minions);
  return EXIT.ok;
}

/** Starts a job and shows its returns. `others` answers what else the master may ask meanwhile. */
export async function publish(
  master: Channel,
  publication: Publication,
  printer: Printer,
  flags: SaltFlags,
  ...others: Route<null>[]
): Promise<number> {
  const display = new JobDisplay(printer, flags);
  const heard = routes<null>(
    hear(toOperator.started, (jid) => display.started(jid)),
    hear(toOperator.progress, (progress) => printer.progress?.update(progress.minion, progress)),
    hear(toOperator.ended, ({ minion, ending }) => display.ended(minion, ending)),
    ...others,
  );
  master.serve(heard, null);
  const interruption = 'interrupted';
  process.once('SIGINT', () => master.lose(interruption));

  let selection: Selection;
  try {
    selection = await master.request(fromOperator.publish, publication);
  } catch (error) {
    if (!(error instanceof ConnectionLostError)) throw error;
    display.flush();
    const aftermath =
      display.jid === undefined
        ? 'The job may have started: see salt-run jobs.list_jobs'
        : `The job goes on, and its returns are kept: ${display.lookupCommand}`;
    if (error.message !== interruption) throw new BrineError(`lost the master: ${error.message}. ${aftermath}`);
    complain(`\n${aftermath}`);
    return EXIT.interrupted;
  }

  if (selection.kind === 'bad-target' || selection.minions.length === 0) return explainEmpty(selection, printer);
  if (flags.async) return reportMissing(selection.missing);
  for (const id of selection.missing) display.ended(id, UNKNOWN_MINION);
  return display.finish();
}

function reportMissing(missing: readonly string[]): number {
  if (missing.length === 0) return EXIT.ok;
  complain(`ERROR: no accepted key for ${missing.join(', ')}`);
  return EXIT.failed;
}

function explainEmpty(selection: Selection, printer: Printer): number {
  const noMatch = 'No minions matched the target. No command was sent, no jid was assigned.';
  if (selection.kind === 'bad-target') complain(`ERROR: ${selection.message}`);
  else if (printer.isForPeople) printer.say(noMatch);
  else complain(noMatch);
  return EXIT.noTarget;
}
