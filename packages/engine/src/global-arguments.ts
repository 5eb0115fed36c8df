import { isDict, type Value } from '@brine/core';
import { anything, bindArguments, either, flag, integer, number, oneOrMore, optional, text } from '@brine/functions';
import { describeUnknownArgument, type Arguments, type ValueType } from '@brine/functions';

/** A command, a function call, or an answer that a template has already worked out. */
const condition: ValueType<Value> = {
  label: 'a command or a mapping with fun',
  read(value) {
    // A blank command succeeds, so a pillar value that is missing would silently decide the matter.
    if (typeof value === 'string') return value.trim() === '' ? undefined : value;
    return typeof value === 'boolean' || (isDict(value) && typeof value.get('fun') === 'string') ? value : undefined;
  },
};

const umask: ValueType<number> = {
  label: 'an octal mask such as 022',
  read(value) {
    const digits = text.read(value);
    return digits !== undefined && /^0*[0-7]{1,3}$/.test(digits) ? parseInt(digits, 8) : undefined;
  },
};

/** The arguments that the engine honours on any state. */
export const GLOBAL_PARAMETERS = {
  onlyif: optional(oneOrMore(condition), 'Run only if all of these succeed.'),
  unless: optional(oneOrMore(condition), 'Do not run if all of these succeed.'),
  creates: optional(oneOrMore(text), 'Do not run if all of these paths exist.'),
  cmd_opts_exclude: optional(oneOrMore(text), "The state's arguments that its guards do not share."),
  check_cmd: optional(oneOrMore(text), 'Commands that decide the result after the state has run.'),
  retry: optional(anything, 'How to repeat the state.'),
  failhard: optional(flag, 'Whether a failure ends the run.'),
  parallel: optional(flag, 'Whether later states start without waiting for this one.'),
  runas: optional(text, 'The user for commands.'),
  umask: optional(umask, 'The umask while the state runs.'),
  saltenv: optional(text, 'The environment of salt:// addresses.'),
  onfail_stop: optional(flag, 'False lets the success of this handler excuse the failure of its targets.'),
  reload_modules: optional(flag, 'Whether to reload modules after a change.'),
  force_reload_modules: optional(flag, 'Whether to reload modules even with no change.'),
  reload_grains: optional(flag, 'Whether to read the grains again afterwards.'),
  reload_pillar: optional(flag, 'Whether to compile the pillar again afterwards.'),
  fire_event: optional(either(flag, text), 'Whether to send the result as an event, or the tag to send it under.'),
};

export type GlobalArguments = Partial<Arguments<typeof GLOBAL_PARAMETERS>>;

const RETRY_PARAMETERS = {
  attempts: optional(integer, 'The most runs in all.', 2),
  until: optional(flag, 'The result that ends the attempts.', true),
  interval: optional(number, 'Seconds between attempts.', 30),
  splay: optional(number, 'The most seconds added to each wait at random.', 0),
};

export type Retry = Arguments<typeof RETRY_PARAMETERS>;

/** As in Salt, what is not a mapping asks for the defaults, and a key that means nothing is passed over. */
export function readRetry(value: Value | undefined, warnings: Set<string>): Retry | undefined {
  if (value === undefined || value === null || value === false) return undefined;
  if (value !== true && !isDict(value)) warnings.add('retry must be True or a mapping, so its defaults were used');
  const signature = { name: 'retry', parameters: RETRY_PARAMETERS };
  const known = new Map<Value, Value>();
  for (const [key, item] of isDict(value) ? value : []) {
    if (typeof key === 'string' && Object.hasOwn(RETRY_PARAMETERS, key)) known.set(key, item);
    else warnings.add(describeUnknownArgument(signature, key));
  }
  return bindArguments(signature, [], known);
}
