import { setTimeout as sleep } from 'node:timers/promises';
import { BrineError, describeEventFault, dict, encode, isList, type Dict, type SentEvent } from '@brine/core';
import { answer, fromMinion, type Route } from '@brine/transport';
import type { EventBus } from '../events';
import type { Session } from './session';

const EVENTS_A_SECOND = 200;
/** A larger event counts as several. */
const BYTES_AN_EVENT = 8 * 1024;
const LONGEST_WAIT_MS = 5000;

/** The events that minions send. The sender comes from the connection, whatever the event says. */
export function eventRoutes(events: EventBus): Route<Session>[] {
  return [
    answer(fromMinion.event, (event, session) => {
      const fault = describeEventFault(event, session.id);
      if (fault !== undefined) throw new BrineError(fault);
      return fireInTurn(events, event, session);
    }),
    answer(fromMinion.stateEvent, ({ jid, name, data }, session) => {
      const tag = `salt/state_result/${jid}/${session.id}/${name}`;
      return fireInTurn(events, { tag, data, preload: dict({ jid }) }, session);
    }),
  ];
}

/** Tells that a minion is ready for jobs, under Salt's older tag and its newer. */
export function fireStart(events: EventBus, session: Session): void {
  const { id } = session;
  const data = `Minion ${id} started at ${new Date().toUTCString()}`;
  for (const tag of ['minion_start', `salt/minion/${id}/start`]) {
    events.fire(tag, () => stamped({ tag, data, preload: dict({ grains: startGrains(session) }) }, id), undefined, {
      kind: 'presence',
      minion: id,
    });
  }
}

function startGrains({ facts: { grains, opts } }: Session): Dict | undefined {
  const names = opts.get('start_event_grains');
  return isList(names) && names.length > 0 ? new Map([...grains].filter(([name]) => names.includes(name))) : undefined;
}

/** A minion that sends too fast is slowed down, and refused only when it does not wait for its answers. */
async function fireInTurn(events: EventBus, event: SentEvent, { id, allowance, channel }: Session): Promise<null> {
  const { waitMs } = allowance.events;
  if (waitMs > LONGEST_WAIT_MS) {
    throw new BrineError(`the event was not sent: a minion may send ${EVENTS_A_SECOND} a second`);
  }
  allowance.events.charge((Math.ceil(encode(event).length / BYTES_AN_EVENT) * 1000) / EVENTS_A_SECOND);
  if (waitMs > 0) await sleep(waitMs, undefined, { ref: false });
  // Its key may have been deleted meanwhile.
  if (channel.isOpen) events.fire(event.tag, () => stamped(event, id), event.jid, { kind: 'sent', minion: id });
  return null;
}

export function stamped({ tag, data, preload = dict() }: SentEvent, id: string): Dict {
  return new Map([...preload, ...dict({ id, tag, data, pretag: null, cmd: '_minion_event' })]);
}
