import type { SiteOptions } from '@brine/review';
import { Option, type Command } from 'commander';

export interface ReviewFlags extends Omit<SiteOptions, 'scratch' | 'transformProgram'> {
  readonly out: string;
  readonly color: boolean;
  readonly forceColor?: boolean;
  readonly strict?: boolean;
}

/** The flags that every review takes. The first of `formats` is the default. */
export function withReviewFlags(command: Command, formats: readonly string[]): Command {
  const another = (folder: string, earlier: string[] | undefined) => [...(earlier ?? []), folder];
  return command
    .requiredOption('--minions <file>', "each minion's id with its grains, as salt '*' grains.items prints them")
    .option('--answers <file>', "what hosts would answer to the templates' calls")
    .option('--file-root <[env=]dir>', 'a file root within the tree, in place of salt/; may be repeated', another)
    .option('--pillar-root <[env=]dir>', 'a pillar root within the tree, in place of pillar/; may be repeated', another)
    .option('--saltenv <name>', 'the one environment to compile')
    .option('--pillarenv <name>', 'the one pillar environment to compile')
    .option('-c, --config-dir <dir>', "the master's config folder; without it, every setting has its default")
    .option('--minion-config-dir <dir>', 'a config folder whose settings every minion is taken to have')
    .option('--decrypt', "decrypt gpg and nacl values with the master's keys; they still stay hidden")
    .addOption(new Option('--out <format>', 'the form of the output').choices(formats).default(formats[0]))
    .option('--no-color', 'never use colour')
    .option('--force-color', 'use colour even when the output is not a terminal');
}

export function isInColor({ color, forceColor }: ReviewFlags): boolean {
  return forceColor ?? (color && process.stdout.isTTY && process.env.TERM !== 'dumb' && !process.env.NO_COLOR);
}
