import { dict, type Dict } from '@brine/core';
import { defineHost, defineQuery, optional, text, type HostContext, type HostFunction } from '@brine/functions';
import { applyNow } from '../file/edit';
import { managerFor } from '../pkg/packages';
import { describeSource, sourceNamed } from './apt';
import { overlap, readSources, type Placed } from './apt-sources';
import { identityParameters, REFUSED_BY_REPOS, repoParameters } from './parameters';
import { planAbsence, planRepo } from './states';
import { describeRepo } from './yum';
import { readRepos } from './yum-repos';

const { name: repo, ...identity } = identityParameters;
const { name, humanname, ...settings } = repoParameters;

function describePlaced(source: Placed): Dict {
  return describeSource(source).set('file', source.file);
}

async function findRepo(written: string, context: HostContext): Promise<Dict> {
  if (managerFor(context).kind === 'dnf') {
    const found = (await readRepos()).find(({ id }) => id === written);
    return found ? describeRepo(found) : dict();
  }
  const wanted = sourceNamed(written);
  const found = (await readSources()).filter((source) => overlap(source, wanted));
  const likeliest = found.find(({ disabled }) => !disabled) ?? found[0];
  return likeliest ? describePlaced(likeliest) : dict();
}

export const pkgrepoFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'pkg.list_repos',
    summary: "Returns apt's sources by address, or dnf's repositories by ID.",
    parameters: {},
    async run(_, context) {
      if (managerFor(context).kind === 'dnf')
        return new Map((await readRepos()).map((each) => [each.id, describeRepo(each)]));
      const byAddress = new Map<string, Dict[]>();
      for (const source of await readSources())
        byAddress.set(source.uri, [...(byAddress.get(source.uri) ?? []), describePlaced(source)]);
      return byAddress;
    },
  }),
  defineQuery({
    name: 'pkg.get_repo',
    summary: 'Returns the settings of one repository, which are empty if there is no such repository.',
    parameters: { repo },
    run: (args, context) => findRepo(args.repo, context),
  }),
  defineHost({
    name: 'pkg.mod_repo',
    summary: 'Adds or changes a repository, as pkgrepo.managed does, and returns what changed.',
    parameters: { repo, name: optional(text, "With dnf, the repository's description."), ...settings },
    refuses: REFUSED_BY_REPOS,
    async run(args, context) {
      // Unlike the state, it leaves a disabled repository of dnf's disabled unless it is told otherwise.
      const wasDisabled =
        managerFor(context).kind === 'dnf' && /^(0|false|no|off)$/i.test(await enabledText(args.repo));
      const disabled = args.disabled ?? (args.enabled === undefined && wasDisabled ? true : undefined);
      const plan = await planRepo({ ...args, name: args.repo, humanname: args.name, disabled }, context);
      return (await applyNow(plan, context)).changes;
    },
  }),
  defineHost({
    name: 'pkg.del_repo',
    summary: 'Removes a repository, and says so.',
    parameters: { repo, ...identity },
    refuses: REFUSED_BY_REPOS,
    run: async (args, context) =>
      (await applyNow(await planAbsence({ ...args, name: args.repo }, context), context)).comment,
  }),
];

async function enabledText(id: string): Promise<string> {
  return (await readRepos()).find((each) => each.id === id)?.settings.get('enabled')?.value ?? '';
}
