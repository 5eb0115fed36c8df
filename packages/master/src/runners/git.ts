import { splitAddress, type GitRepository } from '@brine/config';
import { BrineError, dict, isList, maskPasswords, repr, type Call, type Dict, type Value } from '@brine/core';
import { optional, Returned, text } from '@brine/functions';
import { fetchElsewhere } from '../cluster/questions';
import { defineQueryRunner, defineRunner, type RunnerContext } from './context';

/** After one of these, an orchestration's steps see what it fetched. */
export const FETCHING_RUNNERS = ['fileserver.update', 'git_pillar.update'];

/** An operator may name a remote as the config does, password and all. The job and its errors would then keep that. */
export function withoutPasswords(call: Call): Call {
  if (!FETCHING_RUNNERS.includes(call.fun)) return call;
  const masked = (value: Value): Value =>
    isList(value) ? value.map(masked) : typeof value === 'string' ? maskPasswords(value) : value;
  const kwargs = new Map(Array.from(call.kwargs, ([name, value]) => [name, masked(value)]));
  return { ...call, args: call.args.map(masked), kwargs };
}

/** Whether an operator's word means this remote. */
export function isCalled(word: string, { name, repository }: { name: string | undefined; repository: GitRepository }) {
  return word === name || splitAddress(word).url === repository.url;
}

export async function fetchAll<Remote extends { readonly repository: GitRepository }>(
  remotes: readonly Remote[],
  context: RunnerContext,
) {
  const { git } = context.sources;
  if (!git) return [];
  const outcomes = await Promise.all(
    remotes.map(async (remote) => ({ remote, ...(await git.remotes.update(remote.repository)) })),
  );
  // Afterwards, or one of them could have this master fetch first, and the change would not be its own to report.
  const urls = remotes.map(({ repository }) => repository.url);
  const elsewhere = await fetchElsewhere(context, urls, (context.settings.git?.timeoutSeconds ?? 0) * 1000);
  return outcomes.map((outcome) => ({ ...outcome, fault: outcome.fault ?? elsewhere.get(outcome.repository.url) }));
}

export const gitRunners = [
  defineRunner({
    name: 'git_pillar.update',
    summary: 'Fetches the remotes of git pillar now. Each gives True if it changed, None if not, or why it failed.',
    parameters: {
      branch: optional(text, 'Only the remotes with this branch.'),
      repo: optional(text, 'Only the remotes with this address or name.'),
    },
    async run({ branch, repo }, context) {
      const all = context.settings.git?.pillars.flat() ?? [];
      if (all.length === 0) throw new BrineError('No git_pillar remotes are configured');
      const chosen = all.filter(
        (remote) => (branch ?? remote.branch) === remote.branch && (repo === undefined || isCalled(repo, remote)),
      );
      if (chosen.length === 0) {
        const known = all.map((remote) => repr(`${remote.branch} ${remote.name ?? remote.repository.url}`));
        throw new BrineError(`Specified git branch/repo not found in ext_pillar config, which has ${known.join(', ')}`);
      }
      const outcomes = await fetchAll(chosen, context);
      const results: Dict = new Map();
      for (const { remote, fault, hasChanged } of outcomes) {
        results.set(`${remote.branch} ${remote.repository.url}`, fault ?? (hasChanged || null));
      }
      return new Returned(results, Number(outcomes.some(({ fault }) => fault !== undefined)));
    },
  }),
  defineQueryRunner({
    name: 'fileserver.status',
    summary: 'Each git remote of the trees and pillar, with its last fetch and its commits. Fails if a fetch has.',
    parameters: {},
    run(_, { sources: { git, newest } }) {
      const shown: Dict = new Map();
      if (!git) return shown;
      let isWell = true;
      for (const repository of git.remotes.repositories) {
        const { isServed, fetchedAt, fault, warning } = git.remotes.statusOf(repository);
        const fetched = isServed && fetchedAt !== undefined ? new Date(fetchedAt).toISOString() : null;
        const commits = git.trees.at(newest).revisions.get(repository.url);
        shown.set(repository.url, dict({ fetched, error: fault, warning, commits }));
        isWell &&= isServed && fault === undefined;
      }
      return new Returned(shown, Number(!isWell));
    },
  }),
];
