import { BrineError, dict, maskPasswords, type Dict } from '@brine/core';
import { defineQuery, flag, optional, required, text, type HostContext, type HostFunction } from '@brine/functions';
import { cwd, manner, outputOf } from './command';
import { addressOf, credentials, identity, operand, REFUSED_BY_GIT as refuses, user } from './parameters';
import { localRefs, namesUnder, remoteRefs } from './refs';
import { Git, type GitSettings } from './repository';

const rev = optional(operand, 'The revision.', 'HEAD');
const redact_auth = optional(flag, 'Whether to hide the passwords in addresses.', true);

const STATUS_NAMES: Readonly<Record<string, string>> = { M: 'modified', D: 'deleted', A: 'new', '??': 'untracked' };

async function remotesOf(
  args: GitSettings & { redact_auth: boolean },
  context: HostContext,
): Promise<Map<string, Dict>> {
  const remotes = new Map<string, Dict>();
  const listing = await new Git(args, context).run('remote', '--verbose');
  for (const [, name = '', url = '', use = ''] of listing.matchAll(/^(\S+)\t(.*) \((fetch|push)\)/gm))
    remotes.set(name, (remotes.get(name) ?? dict()).set(use, args.redact_auth ? maskPasswords(url) : url));
  return remotes;
}

export const gitQueries: readonly HostFunction[] = [
  defineQuery({
    name: 'git.current_branch',
    summary: 'Returns the branch that a checkout is on, or HEAD when it is on none.',
    parameters: { cwd, ...manner },
    refuses,
    run: (args, context) => outputOf('rev-parse', ['--abbrev-ref', 'HEAD'], args, context),
  }),
  defineQuery({
    name: 'git.revision',
    summary: 'Returns the id that a revision stands for.',
    parameters: { cwd, rev, short: optional(flag, 'Whether to abbreviate it.', false), ...manner },
    refuses,
    run: (args, context) => outputOf('rev-parse', [args.short ? '--short' : undefined, args.rev], args, context),
  }),
  defineQuery({
    name: 'git.describe',
    summary: 'Names a revision after its nearest tag.',
    parameters: { cwd, rev, ...manner },
    refuses,
    run: (args, context) => outputOf('describe', ['--always', args.rev], args, context),
  }),
  defineQuery({
    name: 'git.status',
    summary: 'Lists the modified, deleted, new and untracked paths of a checkout.',
    parameters: { cwd, ...manner },
    refuses,
    async run(args, context) {
      const paths = new Map<string, string[]>();
      const listing = await outputOf('status', ['-z', '--porcelain', '--no-renames'], args, context);
      for (const [, code = '', path = ''] of listing.matchAll(/(..) ([^\0]+)\0/g)) {
        const state = STATUS_NAMES[code.trim()] ?? code.trim();
        if (!paths.has(state)) paths.set(state, []);
        paths.get(state)?.push(path);
      }
      return paths;
    },
  }),
  defineQuery({
    name: 'git.list_branches',
    summary: 'Lists the branches of a checkout.',
    parameters: { cwd, remote: optional(flag, 'Whether to list those of its remotes instead.', false), user },
    refuses,
    run: async (args, context) =>
      namesUnder(args.remote ? 'refs/remotes/' : 'refs/heads/', await localRefs(new Git(args, context))),
  }),
  defineQuery({
    name: 'git.list_tags',
    summary: 'Lists the tags of a checkout.',
    parameters: { cwd, user },
    refuses,
    run: async (args, context) => namesUnder('refs/tags/', await localRefs(new Git(args, context))),
  }),
  defineQuery({
    name: 'git.remotes',
    summary: 'Returns the fetch and push address of each remote.',
    parameters: { cwd, user, redact_auth },
    refuses,
    run: remotesOf,
  }),
  defineQuery({
    name: 'git.remote_get',
    summary: 'Returns the fetch and push address of one remote.',
    parameters: { cwd, remote: optional(text, 'The name of the remote.', 'origin'), user, redact_auth },
    refuses,
    async run(args, context) {
      const addresses = (await remotesOf(args, context)).get(args.remote);
      if (!addresses) throw new BrineError(`${args.cwd} has no remote '${args.remote}'`);
      return addresses;
    },
  }),
  defineQuery({
    name: 'git.remote_refs',
    summary: "Returns a repository's refs, each with its id.",
    parameters: {
      url: required(text, 'The address of the repository.'),
      heads: optional(flag, 'Whether to give only branches.', false),
      tags: optional(flag, 'Whether to give only tags.', false),
      user,
      identity,
      ...credentials,
      filter: optional(operand, 'A glob that the refs must match.'),
    },
    refuses,
    async run(args, context) {
      const git = new Git({ ...args, onlyLooks: true }, context);
      const refs = await remoteRefs(git, addressOf(args.url, args), ...(args.filter ? [args.filter] : []));
      const kinds = [...(args.heads ? ['refs/heads/'] : []), ...(args.tags ? ['refs/tags/'] : [])];
      return new Map([...refs].filter(([ref]) => kinds.length === 0 || kinds.some((kind) => ref.startsWith(kind))));
    },
  }),
  defineQuery({
    name: 'git.version',
    summary: "Returns git's version.",
    parameters: { versioninfo: optional(flag, 'Whether to give it as a list of its parts.', false) },
    async run({ versioninfo }, context) {
      const version = /\d\S*/.exec(await outputOf('--version', [], {}, context))?.[0] ?? '';
      return versioninfo ? version.split('.').map((part) => (/^\d+$/.test(part) ? Number(part) : part)) : version;
    },
  }),
];
