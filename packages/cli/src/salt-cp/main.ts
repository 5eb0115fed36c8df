import { loadClientConfig } from '@brine/config';
import type { Value } from '@brine/core';
import { answer, connectToMaster, fromOperator, toOperator } from '@brine/transport';
import { Option, type Command } from 'commander';
import { newCommand, operatorName, seconds } from '../command';
import { logLevelOption } from '../logging';
import { Printer, withOutputFlags } from '../printer';
import { targetOf, withTargetFlags, type SaltFlags } from '../salt/flags';
import { publish } from '../salt/main';
import { Offer } from './offer';

interface CopyFlags extends SaltFlags {
  readonly chunked?: boolean;
}

function copyCommand(): Command {
  const command = newCommand('salt-cp', 'Copies files and folders to the minions that a target matches.')
    .usage('[options] <target> <source...> <destination>')
    .argument('<target>', 'a glob on the id, or a compound expression')
    .argument('<paths...>', 'the sources on this host, and then the destination on the minions')
    .option('-C, --chunked', 'make missing folders, and give a file that exists the mode of its source')
    .option('-t, --timeout <seconds>', 'how long a minion may be silent before it counts as lost', seconds)
    .addOption(new Option('-n, --no-compression').hideHelp())
    .addOption(logLevelOption().hideHelp());
  return withOutputFlags(withTargetFlags(command));
}

/** One job has the minions fetch the files from this process, through the master, which stores none of them. */
export async function saltCp(): Promise<number> {
  const command: Command = copyCommand().parse();
  const flags = { ...command.opts<CopyFlags>(), static: true };
  const [expression = '', ...sources] = command.args;
  const dest = sources.pop();
  if (dest === undefined || sources.length === 0) command.error('error: a source and a destination are needed');
  const settings = loadClientConfig(flags.configDir);
  const printer = new Printer(flags, settings);
  const offer = await Offer.of(sources);
  const master = await connectToMaster(settings.sock_dir);
  try {
    const saltenv = await master.request(fromOperator.lend, offer.manifest);
    const kwargs = new Map<string, Value>([['exact', flags.chunked ?? false]]);
    const publication = {
      target: targetOf(command, expression),
      calls: [{ fun: 'cp.receive', args: [saltenv, offer.isOneFile ? dest : `${dest}/`], kwargs }],
      user: operatorName(),
      timeoutSeconds: flags.timeout ?? settings.timeout,
      follow: 'endings' as const,
    };
    const chunks = answer(toOperator.lentChunk, ({ path, offset }) => offer.chunk(path, offset));
    return await publish(master, publication, printer, flags, chunks);
  } finally {
    master.lose('the command has ended');
  }
}
