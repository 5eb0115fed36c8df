import { dict, maskPasswords, Pattern, type Dict } from '@brine/core';
import { alreadyRight, defineState, flag, optional, required, text } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, NeedsPlan, Plan, PlanContext } from '@brine/functions';
import { folderResource } from '../file/folders';
import { targetAt } from '../host/paths';
import { needs } from '../plans';
import { missingForGit } from './checkout';
import { all, canonicalKey, ConfigFile, global, matching, refuseSeveral, shownConfig } from './config';
import { value_regex, valueParameters, valuesOf, type Place } from './config';
import { operand, REFUSED_BY_GIT, user } from './parameters';
import type { Config } from './standing';

/** Each file is read once, however many states ask about it. */
class ConfigReadings {
  readonly #readings = new Map<string, Promise<Config>>();

  of({ repo, global: isGlobal, user: owner }: Place, file: ConfigFile): Promise<Config> {
    const key = JSON.stringify([isGlobal || repo, owner]);
    const reading = this.#readings.get(key) ?? file.read();
    this.#readings.set(key, reading);
    return reading;
  }
}

const placeParameters = {
  repo: optional(text, 'The path of the repository.'),
  global,
  is_global: optional(flag, 'An older name for global.', false),
  user,
};

async function planWithConfig(
  args: Arguments<typeof placeParameters>,
  pending: NeedsPlan['pending'],
  context: PlanContext,
  plan: (config: Config, file: ConfigFile) => Plan,
): Promise<Plan> {
  const place = { repo: args.repo, global: args.global || args.is_global, user: args.user ?? context.runas };
  const file = new ConfigFile(place, context);
  const folder = place.global || !place.repo || targetAt(place.repo) ? [] : [folderResource(place.repo)];
  const missing = [...(await missingForGit(place.user, context)), ...folder];
  if (missing.length > 0) return needs(missing, pending);
  return plan(await context.observations.of(ConfigReadings).of(place, file), file);
}

export const gitConfigStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'git.config_set',
    aliases: ['git.config'],
    summary: "Keeps one of git's settings at a value, or at several.",
    parameters: { name: required(operand, 'The key, such as user.email.'), ...valueParameters, ...placeParameters },
    refuses: REFUSED_BY_GIT,
    plan(args, context) {
      const [key, wanted, shown] = [canonicalKey(args.name), valuesOf(args), maskPasswords(args.name)];
      const changesFrom = (old: readonly string[] | undefined): Dict =>
        dict({ [shown]: dict({ old: old?.map(maskPasswords) ?? null, new: wanted.map(maskPasswords) }) });
      const comment = `'${shown}' would be set`;
      return planWithConfig(args, { comment, changes: changesFrom(undefined) }, context, (config, file) => {
        const isRight = (values: readonly string[] = []): boolean => JSON.stringify(values) === JSON.stringify(wanted);
        if (isRight(config.get(key))) return alreadyRight(`'${shown}' is already set`);
        const changes = changesFrom(config.get(key));
        const apply = async () => {
          await file.set(args.name, wanted);
          const result = isRight((await file.read()).get(key));
          return {
            result,
            comment: `'${shown}' ${result ? 'was set' : 'was set, and still has another value'}`,
            changes,
          };
        };
        return { kind: 'change', comment, changes, apply };
      });
    },
  }),
  defineState({
    name: 'git.config_unset',
    summary: "Removes git's settings whose keys match.",
    parameters: { name: required(text, 'A regex for the whole key.'), value_regex, all, ...placeParameters },
    refuses: REFUSED_BY_GIT,
    plan(args, context) {
      const keys = new Pattern(`(?i)^(?:${args.name})$`);
      const pending = {
        comment: 'Matching keys would be unset',
        changes: dict({ [maskPasswords(args.name)]: null }),
        expected: null,
      };
      return planWithConfig(args, pending, context, (config, file) => {
        const matches = matching(config, (key) => keys.search(key) !== undefined, args.value_regex);
        if (matches.size === 0) return alreadyRight('No matching keys are set');
        if (!args.all) refuseSeveral(matches);
        const changes = shownConfig(matches);
        const apply = async () => {
          await file.unset(matches);
          return { result: true, comment: 'Value(s) successfully unset', changes };
        };
        return { kind: 'change', comment: `${matches.size} key(s) would have value(s) unset`, changes, apply };
      });
    },
  }),
];
