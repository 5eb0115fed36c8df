import { join } from 'node:path';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, bindArguments, defineHost, defineState, flag, oneOrMore, optional } from '@brine/functions';
import { required, text, type Arguments, type Outcome, type Plan } from '@brine/functions';
import { missingPrograms } from '../host/act';
import type { AnyContext } from '../host/context';
import { absolutePath, fileAt, namesIn, targetAt } from '../host/paths';
import { which } from '../host/query';
import { optionWords, Tool } from '../host/tool';
import { needs, onceThere } from '../plans';
import { applyNow } from '../file/edit';
import { Order } from './order';
import { indexParameters, pipInstallParameters, pipParameters, type PipInstallOptions } from './parameters';
import { pinsOnlyIn, Pip } from './pip';

const creationParameters = {
  venv_bin: optional(text, 'The virtualenv program. By default it is virtualenv, or without that python3 -m venv.'),
  system_site_packages: optional(flag, "Whether a new virtualenv sees the system's packages.", false),
  clear: optional(flag, 'Whether the virtualenv is emptied and made anew, on every run.', false),
  python: optional(text, 'The Python for a new virtualenv.'),
  extra_search_dir: optional(oneOrMore(text), 'Folders in which virtualenv looks for pip and setuptools.', []),
  never_download: optional(flag, 'Whether virtualenv keeps off the network, as venv always does.', false),
  prompt: optional(text, 'What the shell shows while the virtualenv is active.'),
  user: optional(text, 'The user to make the virtualenv and run pip as.'),
};

const managedParameters = {
  name: required(text, 'The folder of the virtualenv.'),
  ...creationParameters,
  ...indexParameters,
  cwd: pipParameters.cwd,
  proxy: pipParameters.proxy,
  env_vars: pipParameters.env_vars,
  pip_pkgs: optional(oneOrMore(text), 'Requirements to install in it.'),
  pip_upgrade: pipInstallParameters.upgrade,
  pip_ignore_installed: pipInstallParameters.ignore_installed,
  pip_exists_action: pipInstallParameters.exists_action,
  pip_no_cache_dir: pipInstallParameters.no_cache_dir,
  pip_cache_dir: pipInstallParameters.cache_dir,
};

const REFUSED = [
  'distribute',
  'use_wheel',
  'no_use_wheel',
  'pip_download',
  'pip_download_cache',
  'process_dependency_links',
  'use_vt',
];

type Creation = Arguments<typeof creationParameters>;

function creatorOf(args: Creation, context: AnyContext): Tool {
  const { venv_bin, python, clear, prompt, user: runas } = args;
  const shared = optionWords({ 'system-site-packages': args.system_site_packages, clear, prompt });
  const program = [venv_bin, which('virtualenv') && 'virtualenv'].find(Boolean);
  if (!program || program === 'venv')
    return new Tool([[python].find(Boolean) ?? 'python3', '-m', 'venv', ...shared], { runas }, context);
  const own = optionWords({ python, 'extra-search-dir': args.extra_search_dir, 'never-download': args.never_download });
  return new Tool([program, ...shared, ...own], { runas }, context);
}

/** Undefined when the virtualenv is there and may stay. */
async function planCreation(path: string, args: Creation, context: AnyContext) {
  const python = join(path, 'bin/python');
  // venv leaves a Python behind when it fails for want of ensurepip, and writes the scripts last.
  const exists = fileAt(python) !== undefined && targetAt(join(path, 'bin/activate')) !== undefined;
  if (exists && !args.clear) return undefined;
  if (args.clear && namesIn(path).length > 0 && !targetAt(join(path, 'pyvenv.cfg')) && !exists)
    throw new BrineError(`${path} is not a virtualenv, so it is not cleared`);
  const creator = creatorOf(args, context);
  const isLeftToVirtualenv = args.python?.startsWith('/') && args.python !== creator.command[0];
  return onceThere([...(await creator.missing()), ...(isLeftToVirtualenv ? missingPrograms(args.python ?? '') : [])], {
    kind: 'change',
    comment: `Virtualenv ${path} would be ${exists ? 'cleared' : 'created'}`,
    changes: dict({ new: null }),
    expected: null,
    creates: [{ kind: 'file', name: python }],
    hasUnknownEffects: true,
    async apply(): Promise<Outcome> {
      creator.outputOf(await creator.run([path]));
      const made = new Tool([python], creator.options, context);
      const changes = dict({ new: made.outputOf(await made.run(['-V'])).trim() });
      return { result: true, comment: exists ? 'Cleared existing virtualenv' : 'Created new virtualenv', changes };
    },
  });
}

function pipOptionsOf(path: string, args: Arguments<typeof managedParameters>): PipInstallOptions {
  return {
    ...bindArguments({ name: 'pip.install', parameters: pipInstallParameters }, [], new Map()),
    ...args,
    bin_env: join(path, 'bin/python'),
    pkgs: args.pip_pkgs,
    upgrade: args.pip_upgrade,
    ignore_installed: args.pip_ignore_installed,
    exists_action: args.pip_exists_action,
    no_cache_dir: args.pip_no_cache_dir,
    cache_dir: args.pip_cache_dir,
  };
}

async function installInto(order: Order, earlier: Omit<Outcome, 'result'>): Promise<Outcome> {
  const { pip } = order;
  const before = await pip.installed({ afresh: true });
  const answer = await order.install(order.named);
  const after = await pip.installed({ afresh: true });
  const [added, dropped] = [pinsOnlyIn(after, before), pinsOnlyIn(before, after)];
  const changes: Dict = new Map(earlier.changes);
  const shown = (pins: string[]): string[] | '' => (pins.length > 0 ? pins : '');
  if (added.length + dropped.length > 0) changes.set('packages', dict({ new: shown(added), old: shown(dropped) }));
  return pip.outcomeOf(answer, changes, [], earlier.comment);
}

async function planManaged(args: Arguments<typeof managedParameters>, context: AnyContext): Promise<Plan> {
  const path = await absolutePath(args.name);
  const options = pipOptionsOf(path, args);
  const order = new Order(new Pip(options, context), options);
  const creation = await planCreation(path, args, context);
  const right = alreadyRight('virtualenv exists');
  if (order.named.length === 0 && !order.hasFiles) return creation ?? right;

  const making = creation?.kind === 'needs' ? creation.pending : creation;
  const pending = {
    comment: making?.comment ?? `Packages would be installed in ${path}`,
    changes: new Map([...(making?.changes ?? []), ...dict({ packages: null })]),
    creates: making?.creates ?? [],
    expected: null,
    hasUnknownEffects: true,
  };
  const lacking = creation ? [] : await order.pip.missing();
  const missing = [...(creation?.kind === 'needs' ? creation.missing : lacking), ...order.missingFiles()];
  if (creation?.kind === 'needs' || missing.length > 0) return needs(missing, pending);
  const wanted = [...order.named, ...(await order.inFiles())];
  if (!creation && (await order.unmet(wanted, await order.pip.installed())).length === 0) return right;
  return {
    kind: 'change',
    ...pending,
    apply: async (functions) => installInto(order, (await creation?.apply(functions)) ?? { ...right, changes: dict() }),
  };
}

export const virtualenvState = defineState({
  name: 'virtualenv.managed',
  aliases: ['virtualenv.manage'],
  summary: 'Keeps a Python virtualenv, and packages in it.',
  parameters: managedParameters,
  refuses: REFUSED,
  plan: planManaged,
});

export const virtualenvFunction = defineHost({
  name: 'virtualenv.create',
  summary: 'Makes a Python virtualenv, unless it is there, and returns what changed.',
  parameters: { path: required(text, 'The folder of the virtualenv.'), ...creationParameters },
  refuses: ['pip', 'symlinks', 'upgrade', 'use_vt'],
  async run(args, context) {
    const plan = await planCreation(await absolutePath(args.path), args, context);
    return plan ? (await applyNow(plan, context)).changes : dict();
  },
});
