import { BrineError, compareText, didYouMean, repr } from '@brine/core';
import { oneOf, oneOrMore, optional, text } from '@brine/functions';
import { defineQueryRunner, defineRunner, type RunnerContext } from './context';
import { fetchAll, isCalled } from './git';

const backend = optional(oneOrMore(oneOf('roots', 'gitfs', 'git')), 'Only these backends: `roots` or `gitfs`.');

function rootsOf(backends: readonly string[] | undefined, { sources }: RunnerContext) {
  const has = (...names: string[]): boolean => backends?.some((name) => names.includes(name)) ?? true;
  return sources.roots().only({ folders: has('roots'), mounts: has('gitfs', 'git') });
}

export const fileserverRunners = [
  defineQueryRunner({
    name: 'fileserver.envs',
    summary: 'The environments of the file roots.',
    parameters: { backend },
    refuses: ['sources'],
    run: ({ backend }, context) => rootsOf(backend, context).environments().toSorted(compareText),
  }),
  defineQueryRunner({
    name: 'fileserver.file_list',
    summary: 'The files that minions can fetch from one environment.',
    parameters: { saltenv: optional(text, 'The environment.', 'base'), backend },
    run({ saltenv, backend }, context) {
      const roots = rootsOf(backend, context);
      const [{ files }, known] = [roots.list(saltenv), roots.environments()];
      // The files of `__env__` are served under any name.
      if (files.length > 0 || known.includes(saltenv)) return [...files];
      throw new BrineError(`there is no environment ${repr(saltenv)}${didYouMean(saltenv, known)}`);
    },
  }),
  defineRunner({
    name: 'fileserver.update',
    summary: 'Fetches the gitfs remotes now, and fails if one cannot be fetched. Folders need no update.',
    parameters: { backend, remotes: optional(oneOrMore(text), 'Only the remotes with these names or addresses.') },
    async run({ backend, remotes }, context) {
      const all = backend?.every((name) => name === 'roots') ? [] : (context.settings.git?.gitfs ?? []);
      const words = remotes?.flatMap((list) => list.split(','));
      const stray = words?.find((word) => !all.some((remote) => isCalled(word, remote)));
      if (stray !== undefined) {
        const known = all.map(({ name, repository }) => repr(name ?? repository.url));
        throw new BrineError(`there is no such gitfs remote; there are ${known.join(', ') || 'none'}`);
      }
      const chosen = all.filter((remote) => words?.some((word) => isCalled(word, remote)) ?? true);
      const faults = new Set((await fetchAll(chosen, context)).flatMap(({ fault }) => fault ?? []));
      if (faults.size > 0) throw new BrineError([...faults].join('\n'));
      return true;
    },
  }),
];
