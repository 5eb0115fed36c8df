import { BrineError, describeTagFault, dict, Redactor, Secrets } from '@brine/core';
import { mapping, optional, required, text } from '@brine/functions';
import { defineRunner } from './context';

export const eventRunners = [
  defineRunner({
    name: 'event.send',
    summary: "Fires an event of the master's own.",
    parameters: { tag: required(text, "The event's tag."), data: optional(mapping, 'The whole payload.') },
    run({ tag, data = dict() }, { events, jid, secrets }) {
      const fault = describeTagFault(tag);
      if (fault !== undefined) throw new BrineError(fault);
      const hidden = new Secrets(secrets);
      events.fire(hidden.hide(tag), () => new Redactor(hidden).value(data), jid);
      return true;
    },
  }),
];
