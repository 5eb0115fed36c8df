import { impliedTargetType, type TargetType } from '@brine/target';
import type { TargetText } from '@brine/transport';
import { Option, type Command } from 'commander';
import { duration, newCommand, seconds, type CommonFlags } from '../command';
import { logLevelOption } from '../logging';
import { withOutputFlags, type OutputFlags } from '../printer';
import { withBatchFlags, type BatchFlags } from './batch-flags';

const TARGET_FLAGS: readonly (readonly [flags: string, type: TargetType, meaning: string])[] = [
  ['-E, --pcre', 'pcre', 'a regex on the id'],
  ['-L, --list', 'list', 'a list of ids'],
  ['-G, --grain', 'grain', 'a glob on a grain, as in os:Deb*'],
  ['-P, --grain-pcre', 'grain_pcre', 'a regex on a grain'],
  ['-I, --pillar', 'pillar', 'a glob on a pillar value'],
  ['-J, --pillar-pcre', 'pillar_pcre', 'a regex on a pillar value'],
  ['-S, --ipcidr', 'ipcidr', 'an address or a subnet'],
  ['-N, --nodegroup', 'nodegroup', 'a nodegroup'],
  ['-C, --compound', 'compound', "a compound expression, as in 'G@os:Debian and not web*'"],
];

export interface SaltFlags extends CommonFlags, OutputFlags, BatchFlags {
  readonly delimiter?: string;
  readonly previewTarget?: boolean;
  readonly explain?: boolean;
  readonly timeout?: number;
  readonly whenOnline?: number;
  readonly static?: boolean;
  readonly async?: boolean;
  readonly verbose?: boolean;
  readonly showJid?: boolean;
  readonly summary?: boolean;
  readonly hideTimeout?: boolean;
}

export function saltCommand(): Command {
  const command = newCommand('salt', 'Runs a function on the minions that a target matches.')
    .argument('[target]', 'a glob on the id, or a compound expression')
    .argument('[function]', 'such as test.ping or state.apply')
    .argument('[arguments...]', 'values, or name=value, read as YAML');
  withTargetFlags(command)
    .option('--preview-target', 'list the minions that match, and run nothing')
    .addOption(
      new Option('--explain', 'preview, and say for each minion which terms matched, on which values').implies({
        previewTarget: true,
      }),
    )
    .option('-t, --timeout <seconds>', 'how long a minion has to take the job, or to come back in mid-job', seconds)
    .option(
      '--when-online <duration>',
      'run it on a minion that is away, if that connects within, say, 30m or 2h',
      duration,
    )
    .option('-s, --static', 'print all returns together, at the end')
    .option('--async', 'print the job id, and do not wait')
    .option('-v, --verbose', 'announce the job')
    .option('--show-jid', 'print the job id first')
    .option('--summary', 'count the minions by outcome, at the end')
    .option('--hide-timeout', 'print nothing for a minion that gave no return')
    .addOption(new Option('--show-timeout').hideHelp())
    .addOption(logLevelOption().hideHelp());
  return withOutputFlags(withBatchFlags(command));
}

/** Adds the flags that say how to read a target. One whose letter the command already uses has only its long form. */
export function withTargetFlags(command: Command): Command {
  const isTaken = (flags: string): boolean => command.options.some(({ short }) => short === flags.slice(0, 2));
  const options = TARGET_FLAGS.map(
    ([flags, , meaning]) => new Option(isTaken(flags) ? flags.replace(/^-., /, '') : flags, `the target is ${meaning}`),
  );
  for (const option of options) {
    command.addOption(
      option.conflicts(options.filter((other) => other !== option).map((other) => other.attributeName())),
    );
  }
  return command.option('--delimiter <text>', 'what parts the keys in a grain or pillar target');
}

export function targetOf(command: Command, expression: string): TargetText {
  const flagged = TARGET_FLAGS.find(([flags]) => command.getOptionValue(new Option(flags).attributeName()) === true);
  return {
    expression,
    type: flagged?.[1] ?? impliedTargetType(expression),
    delimiter: command.opts<SaltFlags>().delimiter,
  };
}
