import { BrineError, commandName, str, type Call } from '@brine/core';
import { ConnectionLostError, fromOperator, hear, routes, toOperator, type Channel } from '@brine/transport';
import { complain, EXIT, operatorName } from './command';
import { INTERRUPTED, stopOnInterrupt } from './interruption';
import type { Printer } from './printer';

export function isOrchestration(fun: string): boolean {
  return fun.startsWith('state.orch') || fun === 'state.sls';
}

export function ownEnvironment(): Map<string, string> {
  return new Map(Object.entries(process.env).map(([name, value = '']) => [name, value]));
}

/** Has the master run an orchestration in this process's environment, and follows it. */
export async function orchestrate(master: Channel, call: Call, printer: Printer): Promise<number> {
  const { progress } = printer;
  let lookUp = `${commandName('salt-run')} jobs.list_jobs`;
  const heard = routes<null>(
    hear(toOperator.started, (jid) => (lookUp = `${commandName('salt-run')} jobs.list_job ${jid}`)),
    hear(toOperator.progress, (line) => progress?.update(line.minion, line)),
    hear(toOperator.progressEnded, (line) => progress?.finish(line)),
  );
  master.serve(heard, null);
  const interruption = stopOnInterrupt(master, printer);
  try {
    const { value, retcode, outputter, isError } = await master
      .request(fromOperator.runner, {
        call,
        user: operatorName(),
        environment: ownEnvironment(),
        follow: progress ? 'progress' : 'start',
      })
      .finally(() => progress?.close());
    if (isError) complain(str(value));
    else printer.print(value, outputter);
    if (interruption.hasHappened) return EXIT.interrupted;
    return retcode === 0 ? EXIT.ok : EXIT.failed;
  } catch (error) {
    if (!(error instanceof ConnectionLostError)) throw error;
    const aftermath = `No further minion or step will start. Those that have go on: see ${lookUp}`;
    if (error.message !== INTERRUPTED) throw new BrineError(`lost the master: ${error.message}. ${aftermath}`);
    complain(`\n${aftermath}`);
    return EXIT.interrupted;
  }
}
