import { BrineError, maskPasswords, Pattern } from '@brine/core';
import {
  defineHost,
  defineQuery,
  optional,
  required,
  text,
  type HostContext,
  type HostFunction,
} from '@brine/functions';
import {
  all,
  canonicalKey,
  ConfigFile,
  global,
  matching,
  refuseSeveral,
  shownConfig,
  value_regex,
  valueParameters,
  valuesOf,
} from './config';
import { operand, REFUSED_BY_GIT as refuses, user } from './parameters';

const key = required(operand, 'The key, such as user.email.');
const place = { cwd: optional(text, 'The path of the repository.'), user, global };

function fileOf(
  args: { cwd: string | undefined; user: string | undefined; global: boolean },
  context: HostContext,
): ConfigFile {
  return new ConfigFile({ ...args, repo: args.cwd }, context);
}

export const gitConfigFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'git.config_get',
    summary: "Returns the value of one of git's settings, or None.",
    parameters: { key, ...place, all },
    refuses,
    async run(args, context) {
      const values = (await fileOf(args, context).read()).get(canonicalKey(args.key))?.map(maskPasswords);
      return (args.all ? values : values?.at(-1)) ?? null;
    },
  }),
  defineQuery({
    name: 'git.config_get_regexp',
    aliases: ['git.config_get_regex'],
    summary: "Returns the values of each of git's settings whose key matches.",
    parameters: { key: required(text, 'A regex for the keys.'), value_regex, ...place },
    refuses,
    async run(args, context) {
      const keys = new Pattern(`(?i)${args.key}`);
      return shownConfig(
        matching(await fileOf(args, context).read(), (each) => keys.search(each) !== undefined, args.value_regex),
      );
    },
  }),
  defineHost({
    name: 'git.config_set',
    summary: "Sets one of git's settings, and returns its values.",
    parameters: { key, ...valueParameters, ...place },
    refuses: [...refuses, 'add'],
    async run(args, context) {
      const file = fileOf(args, context);
      await file.set(args.key, valuesOf(args));
      return (await file.read()).get(canonicalKey(args.key))?.map(maskPasswords) ?? null;
    },
  }),
  defineHost({
    name: 'git.config_unset',
    summary: "Removes one of git's settings, and returns True.",
    parameters: { key, value_regex, ...place, all },
    refuses,
    async run(args, context) {
      const [file, wanted] = [fileOf(args, context), canonicalKey(args.key)];
      const matches = matching(await file.read(), (each) => each === wanted, args.value_regex);
      if (matches.size === 0) throw new BrineError(`'${maskPasswords(args.key)}' has no such value`);
      if (!args.all) refuseSeveral(matches);
      await file.unset(matches);
      return true;
    },
  }),
];
