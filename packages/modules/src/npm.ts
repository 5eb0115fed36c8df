import { join, resolve } from 'node:path';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, defineHost, defineQuery, defineState, flag, oneOrMore, optional } from '@brine/functions';
import {
  required,
  text,
  type Arguments,
  type DeclaredStateFunction,
  type HostFunction,
  type Plan,
} from '@brine/functions';
import * as z from 'zod/mini';
import { commandParameters } from './cmd/parameters';
import { applyNow } from './file/edit';
import type { AnyContext } from './host/context';
import { namesIn } from './host/paths';
import { readSystemFile } from './host/query';
import { checkOperand, optionWords, Tool } from './host/tool';
import { needs } from './plans';

const placeParameters = {
  dir: optional(text, 'The folder of the project. Without one, packages are global.'),
  user: optional(text, 'The user to run npm as.'),
  env: commandParameters.env,
};

const installParameters = {
  pkgs: optional(oneOrMore(text), 'Packages in place of the one.'),
  ...placeParameters,
  force_reinstall: optional(flag, 'Whether to install again what is there, on every run.', false),
  registry: optional(text, 'The registry to install from.'),
};

type Place = Arguments<typeof placeParameters>;
/** Versions by name. */
type Listing = ReadonlyMap<string, string>;

const UNATTENDED = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_update_notifier: 'false' };

function npmAt({ dir, user: runas, env = new Map() }: Place, context: AnyContext): Tool {
  // Without a prefix, npm would look for a project in the folders above.
  const scope = dir ? `--prefix=${dir}` : '--global';
  return new Tool(['npm', scope], { runas, cwd: dir, env: { ...UNATTENDED, ...Object.fromEntries(env) } }, context);
}

function manifestIn(folder: string): { name: string; version: string } | undefined {
  const manifest = z.object({ name: z.string(), version: z._default(z.string(), '') });
  try {
    return manifest.parse(JSON.parse(readSystemFile(join(folder, 'package.json')) ?? ''));
  } catch {
    return undefined;
  }
}

/** Reads node_modules, which saves starting npm for each state. */
async function listing(npm: Tool): Promise<Listing> {
  const { cwd } = npm.options;
  const root = cwd ? join(cwd, 'node_modules') : npm.outputOf(await npm.ask(['root'])).trim();
  const names = namesIn(root).flatMap((name) =>
    name.startsWith('@') ? namesIn(join(root, name)).map((inner) => `${name}/${inner}`) : [name],
  );
  const found = names.map((name) => [name, manifestIn(join(root, name))?.version] as const);
  return new Map(found.flatMap(([name, version]) => (version === undefined ? [] : [[name, version] as const])));
}

/** The name and the range of `@scope/name@range`, or those of the package in a folder. An address tells neither. */
function parseSpec(spec: string, { options }: Tool): { name: string; range: string } | undefined {
  const [, name, range = ''] = /^((?:@[\w.-]+\/)?\w[\w.-]*(?<!\.tgz))(?:@(.*))?$/.exec(spec) ?? [];
  if (name !== undefined) return { name, range: /[:/]/.test(range) ? '' : range };
  const manifest = /^[./]/.test(spec) ? manifestIn(resolve(options.cwd ?? '/', spec)) : undefined;
  return manifest && { name: manifest.name, range: manifest.version };
}

async function planInstall(
  specs: string[],
  args: Arguments<typeof installParameters>,
  context: AnyContext,
): Promise<Plan> {
  const npm = npmAt(args, context);
  const registry = optionWords({ registry: args.registry });
  const predictionOf = (due: string[]) => ({
    comment: `npm would install ${due.join(', ')}`,
    changes: dict({ old: [], new: due }),
    expected: null,
    hasUnknownEffects: true,
  });
  if (specs.map(checkOperand).length === 0) return alreadyRight('No packages to install provided');
  const missing = await npm.missing();
  if (missing.length > 0) return needs(missing, predictionOf(specs));

  const { satisfies, validRange } = await import('semver');
  const isMet = async (spec: string, installed: Listing): Promise<boolean> => {
    const { name = '', range = '' } = parseSpec(spec, npm) ?? {};
    const version = installed.get(name);
    if (version === undefined || range === '') return version !== undefined;
    if (validRange(range) !== null) return satisfies(version, range);
    return (await npm.ask(['view', ...registry, spec, 'version'])).stdout.trim() === version;
  };
  const before = await listing(npm);
  const due: string[] = [];
  for (const spec of specs) if (args.force_reinstall || !(await isMet(spec, before))) due.push(spec);
  if (due.length === 0) return alreadyRight(`Package(s) '${specs.join(', ')}' already satisfied`);
  return {
    kind: 'change',
    ...predictionOf(due),
    async apply() {
      const answer = await npm.run(['install', ...registry, '--', ...due]);
      const after = await listing(npm);
      const failed: string[] = [];
      for (const spec of due) if (parseSpec(spec, npm) && !(await isMet(spec, after))) failed.push(spec);
      const hasChanged = [...after].some(([name, version]) => before.get(name) !== version);
      const isForced = args.force_reinstall && answer.status === 0;
      const done = hasChanged || isForced ? due.filter((spec) => !failed.includes(spec)) : [];
      const changes = done.length > 0 ? predictionOf(done).changes : dict();
      return npm.outcomeOf(answer, changes, failed, `Package(s) '${due.join(', ')}' successfully installed`);
    },
  };
}

async function planRemoval(spec: string, place: Place, context: AnyContext): Promise<Plan> {
  const npm = npmAt(place, context);
  const name = parseSpec(checkOperand(spec), npm)?.name ?? spec;
  if ((await npm.missing()).length > 0 || !(await listing(npm)).has(name))
    return alreadyRight(`Package '${name}' is not installed`);
  const changes: Dict = new Map([[name, 'Removed']]);
  return {
    kind: 'change',
    comment: `Package '${name}' would be removed`,
    changes,
    async apply() {
      const answer = await npm.run(['uninstall', '--', name]);
      const isLeft = (await listing(npm)).has(name);
      return npm.outcomeOf(answer, isLeft ? dict() : changes, isLeft ? [name] : [], `Package '${name}' was removed`);
    },
  };
}

const spec = 'The package, such as pm2 or pm2@^5, or a folder or address.';

export const npmStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'npm.installed',
    summary: 'Keeps Node packages installed with npm.',
    parameters: { name: required(text, spec), ...installParameters },
    plan: (args, context) => planInstall(args.pkgs ?? [args.name], args, context),
  }),
  defineState({
    name: 'npm.removed',
    summary: 'Keeps a Node package from being installed.',
    parameters: { name: required(text, 'The package.'), ...placeParameters },
    plan: (args, context) => planRemoval(args.name, args, context),
  }),
];

const { user: runas, dir, env } = placeParameters;

export const npmFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'npm.list',
    summary: 'Returns the installed Node packages, each with its version.',
    parameters: { pkg: optional(text, 'The only package to list.'), dir, runas, env },
    refuses: ['depth'],
    async run(args, context) {
      const npm = npmAt({ ...args, user: args.runas }, context);
      const listed = [...(await listing(npm))].filter(([name]) => !args.pkg || name === args.pkg);
      return new Map(listed.map(([name, version]) => [name, dict({ version })]));
    },
  }),
  defineHost({
    name: 'npm.install',
    summary: "Installs Node packages, or without any those of dir's package.json, and returns the output of npm.",
    parameters: {
      pkg: optional(text, spec),
      pkgs: installParameters.pkgs,
      dir,
      runas,
      registry: installParameters.registry,
      env,
    },
    refuses: ['dry_run', 'silent'],
    async run(args, context) {
      const npm = npmAt({ ...args, user: args.runas }, context);
      const specs = (args.pkgs ?? (args.pkg ? [args.pkg] : [])).map(checkOperand);
      if (specs.length === 0 && !args.dir) throw new BrineError('npm.install needs a package or a dir');
      return npm
        .outputOf(await npm.run(['install', ...optionWords({ registry: args.registry }), '--', ...specs]))
        .trim();
    },
  }),
  defineHost({
    name: 'npm.uninstall',
    summary: 'Removes a Node package.',
    parameters: { pkg: required(text, 'The package.'), dir, runas, env },
    run: async (args, context) =>
      (await applyNow(await planRemoval(args.pkg, { ...args, user: args.runas }, context), context)).result,
  }),
];
