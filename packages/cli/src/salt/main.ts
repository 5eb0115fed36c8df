import { loadClientConfig } from '@brine/config';
import { BrineError, commandName, UNKNOWN_MINION, type Call } from '@brine/core';
import { ConnectionLostError, connectToMaster, fromOperator, hear, routes, toOperator } from '@brine/transport';
import type { Channel, Publication, Route, Selection } from '@brine/transport';
import { parseCalls } from '../calls';
import { complain, EXIT, operatorName } from '../command';
import { INTERRUPTED, leaveOnInterrupt, stopOnInterrupt } from '../interruption';
import { Printer } from '../printer';
import { batchOf } from './batch-flags';
import { saltCommand, targetOf, type SaltFlags } from './flags';
import { JobDisplay } from './job-display';

const BATCH_LEFT = 'No further minion will start. Those that have go on, and their returns are kept';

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
    if (flags.explain) return await (await import('./explain')).explain(master, target, printer);
    if (flags.previewTarget) return preview(await master.request(fromOperator.preview, target), printer);
    const follow = flags.async ? 'nothing' : printer.progress ? 'progress' : 'endings';
    const timeoutSeconds = flags.timeout ?? settings.timeout;
    const times = { timeoutSeconds, whenOnlineSeconds: flags.whenOnline };
    const batch = await batchOf(flags, settings, async () => {
      const selection = await master.request(fromOperator.preview, target);
      return selection.kind === 'selected' ? selection.minions.length : 0;
    });
    const publication: Publication = {
      target,
      calls,
      user: operatorName(),
      ...times,
      batch,
      subset: flags.subset,
      follow,
    };
    return await publish(master, publication, printer, flags);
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
  const isStoppable = publication.batch !== undefined && !flags.async;
  const interruption = isStoppable ? stopOnInterrupt(master, printer) : undefined;
  if (!interruption) leaveOnInterrupt(master);

  let selection: Selection;
  try {
    selection = await master.request(fromOperator.publish, publication);
  } catch (error) {
    if (!(error instanceof ConnectionLostError)) throw error;
    display.flush();
    const aftermath =
      display.jid === undefined
        ? `The job may have started: see ${commandName('salt-run')} jobs.list_jobs`
        : `${isStoppable ? BATCH_LEFT : 'The job goes on, and its returns are kept'}: ${display.lookupCommand}`;
    if (error.message !== INTERRUPTED) throw new BrineError(`lost the master: ${error.message}. ${aftermath}`);
    complain(`\n${aftermath}`);
    return EXIT.interrupted;
  }

  if (selection.kind === 'bad-target' || selection.minions.length === 0) return explainEmpty(selection, printer);
  if (flags.async) return reportMissing(selection.missing);
  for (const id of selection.missing) display.ended(id, UNKNOWN_MINION);
  const code = display.finish();
  return interruption?.hasHappened ? EXIT.interrupted : code;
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
