import { BrineError } from '@brine/core';
import { defineQuery, flag, optional, required, text, type HostFunction } from '@brine/functions';
import { usualOptions } from './cmd/parameters';
import { runCommand } from './cmd/run';

export const gitFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'git.current_branch',
    summary: 'Returns the branch that a checkout is on, or HEAD when it is on none.',
    parameters: {
      cwd: required(text, 'The path of the checkout.'),
      user: optional(text, 'The user to run git as.'),
      ignore_retcode: optional(flag, 'Whether a failure of git is passed over.', false),
    },
    refuses: ['password', 'output_encoding'],
    async run({ cwd, user, ignore_retcode }, context) {
      const command = ['git', 'rev-parse', '--abbrev-ref', 'HEAD'];
      const { retcode, stdout, stderr } = await runCommand(command, { ...usualOptions(), cwd, runas: user }, context);
      if (retcode && !ignore_retcode) throw new BrineError(`git failed in ${cwd}: ${stderr}`);
      return stdout;
    },
  }),
];
