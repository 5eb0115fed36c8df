import { basename } from 'node:path';
import { BrineError, dict, type Dict } from '@brine/core';
import { alreadyRight, cannot, defineHost, defineQuery, defineState, flag, optional } from '@brine/functions';
import {
  required,
  text,
  type Arguments,
  type DeclaredStateFunction,
  type HostFunction,
  type Plan,
} from '@brine/functions';
import { applyNow } from './file/edit';
import type { AnyContext } from './host/context';
import type { Answer } from './host/query';
import { checkOperand, optionWords, Tool } from './host/tool';
import { needs } from './plans';

const gem_bin = optional(text, 'The gem program to run.');
const user = optional(text, 'The user to run gem as.');

const installParameters = {
  version: optional(text, 'The version, or conditions such as "~> 1.2" or ">= 1, < 3".'),
  rdoc: optional(flag, 'Whether RDoc documentation is made.', false),
  ri: optional(flag, 'Whether RI documentation is made.', false),
  pre_releases: optional(flag, 'Whether pre-releases will do.', false),
  proxy: optional(text, 'The address of a proxy.'),
  source: optional(text, 'One more source of gems.'),
  gem_bin,
};

type InstallOptions = Arguments<typeof installParameters>;

const LIST = ['list', '--local'];
const DEFAULT = 'default: ';

function gemOf(program: string | undefined, runas: string | undefined, context: AnyContext): Tool {
  return new Tool([[program].find(Boolean) ?? 'gem'], { runas, env: { LC_ALL: 'C.UTF-8' } }, context);
}

/** Reads lines such as `json (2.7.1 x86_64-linux, default: 2.6.1)`. A default gem is part of Ruby, and stays so marked. */
function parseList(gem: Tool, answer: Answer): Map<string, string[]> {
  const lines = [...gem.outputOf(answer).matchAll(/^(\S+) \((.*)\)$/gm)];
  return new Map(lines.map(([, name = '', list = '']) => [name, list.match(/(?<=^|, )(default: )?[^\s,]+/g) ?? []]));
}

function versionsOf(listed: readonly string[] = []): string[] {
  return listed.map((version) => version.replace(DEFAULT, ''));
}

function piecesOf(version: string): string[] {
  return version.match(/\d+|[a-z]+/gi) ?? [];
}

/** A missing piece counts as 0, and letters mark a pre-release, which comes before any number. */
function compareGems(left: string, right: string): number {
  const [a, b] = [piecesOf(left), piecesOf(right)];
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const [x = '0', y = '0'] = [a[index], b[index]];
    const [isNumberX, isNumberY] = [/^\d/.test(x), /^\d/.test(y)];
    const order = isNumberX && isNumberY ? Number(x) - Number(y) : Number(isNumberX) - Number(isNumberY);
    if (order !== 0) return Math.sign(order);
    if (!isNumberX && x !== y) return x < y ? -1 : 1;
  }
  return 0;
}

export function meetsRequirement(version: string, requirement: string): boolean {
  return requirement.split(',').every((condition) => {
    const [, operator = '=', bound] = /^\s*(~>|[<>!]=|[<>=])?\s*(\d[\w.-]*)\s*$/.exec(condition) ?? [];
    if (bound === undefined)
      throw new BrineError(`'${requirement}' is neither a version nor conditions such as ~> 1.2`);
    const order = compareGems(version, bound);
    if (operator === '!=') return order !== 0;
    if (operator !== '~>') return operator.includes(['<', '=', '>'][order + 1] ?? '');
    const numbers = piecesOf(bound.replace(/[a-z].*/i, ''));
    const fixed = numbers.length > 1 ? numbers.slice(0, -1) : numbers;
    return order >= 0 && compareGems(piecesOf(version).slice(0, fixed.length).join('.'), fixed.join('.')) === 0;
  });
}

function installWords(names: readonly string[], options: InstallOptions): string[] {
  const { version, pre_releases: pre, proxy, source } = options;
  const documents = (['rdoc', 'ri'] as const).filter((kind) => options[kind]).join(',');
  const words = optionWords({ version, pre, source, 'http-proxy': proxy, 'no-document': true, document: documents });
  return ['install', ...words, ...names.map(checkOperand)];
}

async function planInstall(written: string, options: InstallOptions, gem: Tool): Promise<Plan> {
  const words = installWords([written], options);
  const [, name = written, wanted = options.version] =
    /^(.+?)-(\d[\w.]*)(?:-\D.*)?\.gem$/.exec(basename(written)) ?? [];
  const isMet = (answer: Answer): boolean =>
    versionsOf(parseList(gem, answer).get(name)).some((version) => !wanted || meetsRequirement(version, wanted));
  const changes: Dict = new Map([[written, 'Installed']]);
  const pending = {
    comment: `The gem ${written} would be installed`,
    changes,
    expected: null,
    hasUnknownEffects: true,
  };
  const missing = await gem.missing();
  if (missing.length > 0) return needs(missing, pending);
  if (isMet(await gem.ask(LIST))) return alreadyRight('Gem is already installed.');
  return {
    kind: 'change',
    ...pending,
    async apply() {
      const answer = await gem.run(words);
      const isThere = isMet(await gem.run(LIST));
      return gem.outcomeOf(answer, isThere ? changes : dict(), isThere ? [] : [name], 'Gem was successfully installed');
    },
  };
}

async function planRemoval(name: string, gem: Tool): Promise<Plan> {
  checkOperand(name);
  const listed = (await gem.missing()).length > 0 ? undefined : parseList(gem, await gem.ask(LIST)).get(name);
  if (!listed) return alreadyRight('Gem is not installed.');
  if (listed.some((version) => version.startsWith(DEFAULT)))
    return cannot(`${name} is part of Ruby, and cannot be removed`);
  const changes: Dict = new Map([[name, 'Removed']]);
  return {
    kind: 'change',
    comment: `The gem ${name} would be removed`,
    changes,
    // It stays if another gem depends on it.
    expected: null,
    async apply() {
      const answer = await gem.run(['uninstall', '--all', '--executables', '--abort-on-dependent', name]);
      const isLeft = parseList(gem, await gem.run(LIST)).has(name);
      return gem.outcomeOf(answer, isLeft ? dict() : changes, isLeft ? [name] : [], 'Gem was successfully removed.');
    },
  };
}

export const gemStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'gem.installed',
    summary: 'Keeps a Ruby gem installed.',
    parameters: { name: required(text, 'The gem, or the path of its file.'), user, ...installParameters },
    refuses: ['ruby'],
    plan: (args, context) => planInstall(args.name, args, gemOf(args.gem_bin, args.user, context)),
  }),
  defineState({
    name: 'gem.removed',
    summary: 'Keeps every version of a Ruby gem from being installed.',
    parameters: { name: required(text, 'The gem.'), user, gem_bin },
    refuses: ['ruby'],
    plan: (args, context) => planRemoval(args.name, gemOf(args.gem_bin, args.user, context)),
  }),
];

export const gemFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'gem.list',
    summary: 'Returns the installed versions of each Ruby gem.',
    parameters: { prefix: optional(text, 'The start of the names to list.', ''), runas: user, gem_bin },
    refuses: ['ruby'],
    async run(args, context) {
      const gem = gemOf(args.gem_bin, args.runas, context);
      const listed = [...parseList(gem, await gem.run(LIST))].filter(([name]) => name.startsWith(args.prefix));
      return new Map(listed.map(([name, versions]) => [name, versionsOf(versions)]));
    },
  }),
  defineHost({
    name: 'gem.install',
    summary: 'Installs Ruby gems, and returns the output of gem.',
    parameters: { gems: required(text, 'The gems, with spaces between them.'), runas: user, ...installParameters },
    refuses: ['ruby'],
    async run(args, context) {
      const gem = gemOf(args.gem_bin, args.runas, context);
      return gem.outputOf(await gem.run(installWords(args.gems.trim().split(/\s+/), args))).trim();
    },
  }),
  defineHost({
    name: 'gem.uninstall',
    summary: 'Removes every version of Ruby gems.',
    parameters: { gems: required(text, 'The gems, with spaces between them.'), runas: user, gem_bin },
    refuses: ['ruby'],
    async run(args, context) {
      for (const name of args.gems.trim().split(/\s+/))
        await applyNow(await planRemoval(name, gemOf(args.gem_bin, args.runas, context)), context);
      return true;
    },
  }),
];
