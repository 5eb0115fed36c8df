import { dict, isList, repr, type Dict, type SentEvent, type Value } from '@brine/core';
import { anything, defineHost, either, flag, listOf, mapping, optional, otherNamed } from '@brine/functions';
import { required, text, type Arguments, type HostContext, type HostFunction } from '@brine/functions';
import { environmentOf } from '../host/environment';

const tag = required(text, "The event's tag, such as `myco/web/ready`.");
const inclusion = (what: string) =>
  optional(either(flag, listOf(text)), `Adds ${what} to the data: all, or the keys that are listed.`, false);

export const eventParameters = {
  data: optional(mapping, "The event's data."),
  preload: optional(mapping, 'Keys to put beside `data` in the payload.'),
  with_env: inclusion('the environment, as `environ`,'),
  with_grains: inclusion('`grains`'),
  with_pillar: inclusion('`pillar`'),
  with_env_opts: optional(flag, 'Adds `saltenv` and `pillarenv` to the data.', false),
  others: otherNamed('More keys of the data.'),
};

export function eventOf(tag: string, args: Arguments<typeof eventParameters>, context: HostContext): SentEvent {
  const { grains, pillar, opts, saltenv } = context;
  const included = dict({
    environ: partOf(dict(environmentOf(context)), args.with_env),
    grains: partOf(grains, args.with_grains),
    pillar: partOf(pillar, args.with_pillar),
    ...(args.with_env_opts && { saltenv, pillarenv: opts.get('pillarenv') ?? null }),
  });
  return { tag, data: new Map([...included, ...args.others, ...(args.data ?? [])]), preload: args.preload };
}

function partOf(whole: Dict, wanted: boolean | string[]): Dict | undefined {
  if (!isList(wanted)) return wanted ? new Map(whole) : undefined;
  return new Map<Value, Value>(wanted.filter((key) => whole.has(key)).map((key) => [key, whole.get(key) ?? null]));
}

/** Resolves when the master has fired the event. False where there is no master. */
async function send(event: SentEvent, { sendEvent, log }: HostContext): Promise<boolean> {
  if (sendEvent) await sendEvent(event);
  else log.warn(`there is no master to hear the event ${repr(event.tag)}`);
  return sendEvent !== undefined;
}

export const eventFunctions: readonly HostFunction[] = [
  defineHost({
    name: 'event.send',
    summary: 'Sends an event to the master. Without a master it does nothing, and succeeds.',
    parameters: { tag, ...eventParameters },
    run: (args, context) => send(eventOf(args.tag, args, context), context).then(() => true),
  }),
  defineHost({
    name: 'event.fire_master',
    summary: 'Sends an event with any value as its data, and says whether there was a master to take it.',
    parameters: { data: required(anything, "The event's data."), tag, preload: eventParameters.preload },
    run: ({ tag, data, preload }, context) => send({ tag, data, preload }, context),
  }),
];
