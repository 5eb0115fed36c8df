import { join } from 'node:path';
import { dict, type Dict } from '@brine/core';
import { defineHost, flag, oneOrMore, optional, required, text, type HostFunction } from '@brine/functions';
import { absolutePath } from '../host/paths';
import { cwd, outputOf, runGit, withOptions } from './command';
import { gitConfigFunctions } from './config-functions';
import { addressOf, credentials, identity, operand, REFUSED_BY_GIT as refuses, user } from './parameters';
import { initOptions, initParameters } from './present';
import { gitQueries } from './queries';
import { localRefs, type Refs } from './refs';
import { Git } from './repository';
import { pointRemote, readConfig } from './standing';

const force = optional(flag, "Whether to pass git's --force.", false);

/** A function that hands git's command of the same name a few operands, and returns its output. */
function defineCommand(name: string, summary: string, operands: Readonly<Record<string, string>> = {}): HostFunction {
  const own = Object.fromEntries(Object.entries(operands).map(([key, meaning]) => [key, optional(operand, meaning)]));
  return defineHost({
    name: `git.${name}`,
    summary,
    parameters: { cwd, ...own, ...withOptions, identity },
    refuses,
    run(args, context) {
      const given = new Map(Object.entries(args));
      const values = Object.keys(operands)
        .map((key) => given.get(key))
        .filter((value) => typeof value === 'string');
      return outputOf(name.replace('_', '-'), values, args, context);
    },
  });
}

/** Salt's report of a fetch. */
function fetchChanges(before: Refs, after: Refs): Dict {
  const report = Object.entries({
    branches: /^refs\/(remotes\/[^/]+|heads)\/(?!HEAD$)/,
    tags: /^refs\/tags\/(?!.*\^\{\}$)/,
  }).flatMap(([kind, prefix]) => {
    const moved = [...after].filter(([ref, id]) => prefix.test(ref) && before.get(ref) !== id);
    const entries = moved.map(([ref, id]) => ({ name: ref.replace(prefix, ''), old: before.get(ref), id }));
    const added = entries.filter(({ old }) => !old).map(({ name }) => name);
    const updated = new Map(
      entries.filter(({ old }) => old).map(({ name, old, id }) => [name, dict({ old, new: id })]),
    );
    return [
      ...dict({
        [`new ${kind}`]: added.length > 0 ? added : undefined,
        [`updated ${kind}`]: updated.size > 0 ? updated : undefined,
      }),
    ];
  });
  return new Map(report);
}

export const gitFunctions: readonly HostFunction[] = [
  ...gitQueries,
  ...gitConfigFunctions,
  defineCommand('add', 'Stages a path.', { filename: 'The path.' }),
  defineCommand('branch', 'Runs git branch.', { name: 'The branch.' }),
  defineCommand('diff', 'Returns the difference between two revisions or paths.', {
    item1: 'The one.',
    item2: 'The other.',
  }),
  defineCommand('merge', 'Merges a revision into the branch.', { rev: 'The revision.' }),
  defineCommand('pull', 'Runs git pull.'),
  defineCommand('push', 'Runs git push.', { remote: 'The remote.', ref: 'What to push.' }),
  defineCommand('reset', 'Runs git reset.'),
  defineCommand('rev_parse', 'Runs git rev-parse.', { rev: 'The revision.' }),
  defineCommand('rm', 'Removes a tracked path.', { filename: 'The path.' }),
  defineHost({
    name: 'git.submodule',
    summary: 'Runs one of the commands of git submodule.',
    parameters: { cwd, command: required(operand, 'Such as update or status.'), ...withOptions, identity },
    refuses,
    run: (args, context) => outputOf(`submodule ${args.command}`, [], args, context),
  }),
  defineHost({
    name: 'git.checkout',
    summary: 'Checks out a revision, and returns what git says.',
    parameters: { cwd, rev: optional(operand, 'The revision.'), force, ...withOptions },
    refuses,
    async run(args, context) {
      const { stdout, stderr } = await runGit(args.force ? 'checkout --force' : 'checkout', [args.rev], args, context);
      return `${stderr}${stdout}`.trimEnd();
    },
  }),
  defineHost({
    name: 'git.commit',
    summary: 'Commits what is staged.',
    parameters: {
      cwd,
      message: required(text, 'The message.'),
      ...withOptions,
      filename: optional(text, 'The only path to commit.'),
    },
    refuses,
    run: (args, context) => outputOf('commit', [`--message=${args.message}`, '--', args.filename], args, context),
  }),
  defineHost({
    name: 'git.init',
    summary: 'Makes an empty repository.',
    parameters: {
      cwd,
      bare: optional(flag, 'Whether it has no working tree.', false),
      ...initParameters,
      ...withOptions,
    },
    refuses,
    run: async (args, context) =>
      outputOf('init', [...initOptions(args), '--', await absolutePath(args.cwd)], { ...args, cwd: '/' }, context),
  }),
  defineHost({
    name: 'git.clone',
    summary: 'Clones a repository, and returns True.',
    parameters: {
      cwd: required(text, 'The path of the clone, or with name the folder that holds it.'),
      url: required(text, 'The address of the repository.'),
      name: optional(text, "The name of the clone's own folder.", ''),
      ...withOptions,
      identity,
      ...credentials,
    },
    refuses,
    async run(args, context) {
      const target = join(await absolutePath(args.cwd), args.name);
      await runGit('clone', ['--', addressOf(args.url, args), target], { ...args, cwd: '/' }, context);
      return true;
    },
  }),
  defineHost({
    name: 'git.fetch',
    summary: 'Fetches, and returns the new and updated branches and tags.',
    parameters: {
      cwd,
      remote: optional(operand, 'The remote.'),
      force,
      refspecs: optional(oneOrMore(operand), 'What to fetch, as a list or with commas.', []),
      ...withOptions,
      identity,
    },
    refuses,
    async run(args, context) {
      const git = new Git(args, context);
      const before = await localRefs(git);
      const refspecs = args.refspecs.flatMap((each) => each.split(','));
      const remote = args.remote ?? (refspecs.length > 0 ? 'origin' : undefined);
      await runGit(args.force ? 'fetch --force' : 'fetch', ['--', remote, ...refspecs], args, context);
      return fetchChanges(before, await localRefs(git));
    },
  }),
  defineHost({
    name: 'git.remote_set',
    summary: "Sets a remote's address, and returns its fetch and push addresses.",
    parameters: {
      cwd,
      url: required(text, 'The address.'),
      remote: optional(operand, 'The remote.', 'origin'),
      user,
      ...credentials,
    },
    refuses: [...refuses, 'push_url', 'push_https_user', 'push_https_pass'],
    async run(args, context) {
      const git = new Git(args, context);
      await pointRemote(await readConfig(git, '--local'), args.remote, addressOf(args.url, args))?.perform(git);
      const address = (...options: string[]) => outputOf('remote get-url', [...options, args.remote], args, context);
      return dict({ fetch: await address(), push: await address('--push') });
    },
  }),
];
