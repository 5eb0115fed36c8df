import { compileGlob, dict, isGlob, str, type Value } from '@brine/core';
import {
  defineQuery,
  flag,
  optional,
  required,
  rest,
  text,
  type HostContext,
  type HostFunction,
} from '@brine/functions';
import { Dnf } from './dnf';
import { versionText, type Inventory } from './inventory';
import { managerFor, Packages } from './packages';
import { managerParameters, refreshing, usualManagerOptions, type ManagerOptions } from './parameters';
import { checkName } from './wanted';

const names = rest(text, 'The names of the packages.');
const lookUpParameters = { ...managerParameters, refresh: refreshing(true) };

/** SUSE's packages cannot be changed, but rpm can list them. */
function inventoryOf(context: HostContext): Promise<Inventory> {
  const isSuse = str(context.grains.get('os_family') ?? '') === 'Suse';
  return (isSuse ? new Dnf(context, usualManagerOptions()) : managerFor(context)).inventory();
}

/** As in Salt, the answer for one name stands alone, and those for several are a mapping. */
function byName(asked: readonly string[], answerFor: (name: string) => Value): Value {
  if (asked.length > 1) return new Map(asked.map((name) => [name, answerFor(name)]));
  return asked[0] === undefined ? '' : answerFor(asked[0]);
}

/** Gives the version that installing a package would bring, which is empty if it would bring none. */
async function newerVersions(asked: readonly string[], options: ManagerOptions, context: HostContext) {
  const packages = new Packages(context, options);
  const { manager } = packages;
  const normal = asked.map((name) => manager.normalize(checkName(name)));
  await packages.refresh();
  const [{ installed }, offers] = [await packages.inventory(), await manager.offers(normal)];
  return (name: string): string => {
    const candidate = offers.get(manager.normalize(name))?.candidate ?? '';
    const versions = installed.get(manager.normalize(name)) ?? [];
    return versions.some((version) => manager.compare(version, candidate) >= 0) ? '' : candidate;
  };
}

export const pkgQueries: readonly HostFunction[] = [
  defineQuery({
    name: 'pkg.version',
    summary: 'Returns the installed version of a package, which is empty if there is none; for several, a mapping.',
    parameters: { names: rest(text, 'The names of the packages, or globs.') },
    async run({ names: asked }, context) {
      const { installed } = await inventoryOf(context);
      if (!asked.some(isGlob)) return byName(asked, (name) => versionText(installed, name));
      const matched = asked.flatMap((name) =>
        isGlob(name) ? [...installed.keys()].filter(compileGlob(name)) : [name],
      );
      return new Map(matched.map((name) => [name, versionText(installed, name)]));
    },
  }),
  defineQuery({
    name: 'pkg.list_pkgs',
    summary: 'Returns the version of every installed package.',
    parameters: {
      versions_as_list: optional(flag, 'Whether each package has a list of versions.', false),
      removed: optional(flag, 'Whether to list instead those of which only config files are left.', false),
    },
    refuses: ['purge_desired', 'attr'],
    async run({ versions_as_list, removed }, context) {
      const versions = (await inventoryOf(context))[removed ? 'removed' : 'installed'];
      return new Map([...versions].map(([name, all]) => [name, versions_as_list ? [...all] : all.join(',')]));
    },
  }),
  defineQuery({
    name: 'pkg.latest_version',
    aliases: ['pkg.available_version'],
    summary: 'Returns the version that installing a package would bring, or nothing if that is installed already.',
    parameters: { names, ...lookUpParameters },
    refuses: ['show_installed'],
    run: async (args, context) => byName(args.names, await newerVersions(args.names, args, context)),
  }),
  defineQuery({
    name: 'pkg.upgrade_available',
    summary: 'Returns whether the repositories have a newer version of a package.',
    parameters: { name: required(text, 'The package.'), ...lookUpParameters },
    run: async (args, context) => (await newerVersions([args.name], args, context))(args.name) !== '',
  }),
  defineQuery({
    name: 'pkg.list_upgrades',
    summary: 'Returns the new version of each package that an upgrade would change.',
    parameters: {
      ...lookUpParameters,
      dist_upgrade: optional(flag, 'With apt, whether other packages may come and go.', true),
    },
    async run(args, context) {
      const packages = new Packages(context, args);
      await packages.refresh();
      if (packages.manager.kind === 'dnf') return packages.upgrades();
      const steps = await packages.simulate({ action: args.dist_upgrade ? 'dist-upgrade' : 'upgrade', targets: [] });
      return new Map(steps.filter(({ kind }) => kind !== 'drop').map(({ name, version }) => [name, version]));
    },
  }),
  defineQuery({
    name: 'pkg.list_holds',
    summary: 'Returns the names of the packages that are held.',
    parameters: {},
    run: async (_, context) => [...(await inventoryOf(context)).holds],
  }),
  defineQuery({
    name: 'pkg.file_list',
    summary: 'Returns the files of installed packages.',
    parameters: { names },
    async run(args, context) {
      const files = await Promise.all(args.names.map((name) => managerFor(context).filesOf(checkName(name))));
      return dict({ errors: [], files: files.flat() });
    },
  }),
  defineQuery({
    name: 'pkg.owner',
    summary: 'Returns the package that a file belongs to, which is empty if there is none; for several, a mapping.',
    parameters: { paths: rest(text, 'The paths of the files.') },
    async run({ paths }, context) {
      const owners = new Map<string, string>();
      for (const path of paths) owners.set(path, await managerFor(context).ownerOf(path));
      return byName(paths, (path) => owners.get(path) ?? '');
    },
  }),
];
