import { describeEventFault, dict } from '@brine/core';
import { cannot, defineState, flag, optional, required, text, waiting } from '@brine/functions';
import type { Arguments, DeclaredStateFunction, Plan, PlanContext } from '@brine/functions';
import { eventOf, eventParameters } from './functions';

const { others, ...named } = eventParameters;
const parameters = {
  name: required(text, "The event's tag."),
  ...named,
  show_changed: optional(flag, 'Whether sending counts as a change.', true),
  others,
};

function planEvent(args: Arguments<typeof parameters>, context: PlanContext): Plan {
  const event = eventOf(args.name, args, context);
  const fault = describeEventFault(event, context.id);
  if (fault !== undefined) return cannot(fault);
  const changes = dict({ tag: args.name, data: args.data ?? null });
  return {
    kind: 'change',
    comment: 'Event would have been fired',
    changes,
    isUncounted: !args.show_changed,
    async apply(functions) {
      const { data, tag, preload = null } = event;
      const isHeard = await functions.call({ fun: 'event.fire_master', args: [data, tag, preload], kwargs: new Map() });
      const comment = isHeard === true ? 'Event fired' : 'Event fired, with no master to hear it';
      return { result: true, comment, changes: args.show_changed ? changes : dict() };
    },
  };
}

export const eventStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'event.send',
    aliases: ['event.fire_master'],
    summary: 'Sends an event to the master.',
    parameters,
    alwaysActs: true,
    plan: planEvent,
    react: planEvent,
  }),
  defineState({
    name: 'event.wait',
    summary: 'Sends an event to the master when a state that it watches has changed.',
    parameters,
    plan: () => waiting('The event was not sent, because nothing that it watches changed'),
    react: planEvent,
  }),
];
