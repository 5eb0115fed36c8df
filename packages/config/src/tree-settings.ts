import { describeError, dictSchema, isDict, isList, Pattern, type Dict, type Value } from '@brine/core';
import * as z from 'zod/mini';
import { externalPillarsSchema } from './external-pillars';
import { secretSettingsShape } from './secret-settings';

/** YAML reads an environment named `2024` as a number. */
const name = z.pipe(z.union([z.string(), z.int()], 'expected a name'), z.transform(String));
const optionalName = z._default(z.nullable(name), null);
const flag = (fallback: boolean) => z._default(z.boolean(), fallback);

/** A key with nothing after it is None, and one item needs no list around it. */
function listOf<Item extends z.ZodMiniType>(item: Item) {
  const asList = (input: unknown): unknown => (isList(input) ? input : input === null ? [] : [input]);
  return z._default(z.pipe(z.transform(asList), z.array(item)), () => []);
}

function roots(...defaults: string[]) {
  const environments = z.map(name, listOf(z.string()), 'expected a mapping from environments to lists of folders');
  return z._default(environments, () => new Map([['base', defaults]]));
}

/** A mapping, which Salt also lets be written as a list of mappings. */
function joinMappings(input: unknown): unknown {
  if (input === null) return new Map();
  return isList(input) && input.every(isDict) ? new Map<Value, Value>(input.flatMap((item) => [...item])) : input;
}

const mapping = z._default(z.pipe(z.transform(joinMappings), dictSchema), (): Dict => new Map());

const regex = z.string().check((context) => {
  try {
    new Pattern(context.value);
  } catch (error) {
    context.issues.push({ code: 'custom', message: describeError(error), input: context.value });
  }
});

/** One setting under three names. */
const repeatLimit = z.union([z.int().check(z.gte(1)), z.literal('None')], 'expected 1 or more, or None');

/** The settings that steer a compile, under Salt's names and with its defaults. */
export const treeSettingsShape = {
  file_roots: roots('/srv/salt', '/srv/spm/salt'),
  file_ignore_regex: listOf(regex),
  file_ignore_glob: listOf(z.string()),
  fileserver_followsymlinks: flag(true),
  fileserver_ignoresymlinks: flag(false),

  saltenv: optionalName,
  lock_saltenv: flag(false),
  nodegroups: mapping,
  state_top: z._default(z.string(), 'top.sls'),
  state_top_saltenv: optionalName,
  top_file_merging_strategy: z._default(z.enum(['merge', 'same', 'merge_all']), 'merge'),
  env_order: listOf(name),
  default_top: z._default(name, 'base'),
  state_auto_order: flag(true),
  delayed_repeat_limit: z._default(repeatLimit, 1),
  delayed_render_limit: z.optional(repeatLimit),
  repeat_limit: z.optional(repeatLimit),
  transform_timeout: z._default(
    z.number().check(z.positive('expected a number of seconds'), z.lte(86_400, 'expected at most a day')),
    30,
  ),

  renderer: z._default(z.string(), 'jinja|yaml'),
  jinja_env: mapping,
  jinja_sls_env: mapping,
  jinja_trim_blocks: flag(false),
  jinja_lstrip_blocks: flag(false),
  allow_undefined: flag(false),

  pillar_roots: roots('/srv/pillar', '/srv/spm/pillar'),
  pillarenv: optionalName,
  pillarenv_from_saltenv: flag(false),
  pillar_source_merging_strategy: z._default(z.enum(['smart', 'recurse', 'overwrite', 'none']), 'smart'),
  pillar_merge_lists: flag(false),
  pillar_includes_override_sls: flag(false),
  pillar_opts: flag(false),
  pillar_safe_render_error: flag(true),
  ext_pillar: externalPillarsSchema,
  ext_pillar_first: flag(false),

  ...secretSettingsShape,
};

export type TreeSettings = z.output<z.ZodMiniObject<typeof treeSettingsShape>>;
