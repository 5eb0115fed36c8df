import { BrineError, compareText, didYouMean, repr } from '@brine/core';
import { oneOf, oneOrMore, optional, text } from '@brine/functions';
import { defineQueryRunner } from './context';

const backend = optional(oneOrMore(oneOf('roots')), 'The only backend is `roots`.');

export const fileserverRunners = [
  defineQueryRunner({
    name: 'fileserver.envs',
    summary: 'The environments of the file roots.',
    parameters: { backend },
    refuses: ['sources'],
    run: (_, { files }) => files.environments().toSorted(compareText),
  }),
  defineQueryRunner({
    name: 'fileserver.file_list',
    summary: 'The files that minions can fetch from one environment.',
    parameters: { saltenv: optional(text, 'The environment.', 'base'), backend },
    async run({ saltenv }, { files }) {
      const { manifest } = await files.survey(saltenv);
      const known = files.environments();
      // The files of `__env__` are served under any name.
      if (manifest.files.size > 0 || known.includes(saltenv)) return [...manifest.files.keys()].sort(compareText);
      throw new BrineError(`there is no environment ${repr(saltenv)}${didYouMean(saltenv, known)}`);
    },
  }),
];
