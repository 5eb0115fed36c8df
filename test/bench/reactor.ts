import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { dict } from '@brine/core';
import { fromMaster, fromMinion, hear, type Channel } from '@brine/transport';
import { hearEvents } from '../support/event-log';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import type { Row } from './measure';
import { cpuSeconds } from './usage';

const EVENTS_A_SECOND = 1000;
/** More events than the reactor's queue holds, so that the queue alone cannot take them. */
const EVENTS = 20_000;
/** One minion may send only a share of them. */
const MINIONS = 20;

const drops = z.object({ count: z.number() });

const REACTION = `answer:
  local.test.echo:
    - tgt: {{ data.id | json }}
    - args:
      - text: {{ data.data.number }}
`;

/** Each event is rendered, and starts a job that is stored, offered, taken and returned. */
export async function reactor(): Promise<Row[]> {
  const master = { reactor: [{ 'bench/*': 'salt://answer.sls' }] };
  const fleet = await Fleet.create({ master, files: { 'salt/answer.sls': REACTION } });
  const played = new PlayedMinions(fleet);
  try {
    await fleet.startMaster();
    return await measure(fleet, played);
  } finally {
    played.hangUp();
    await fleet.remove();
  }
}

async function measure(fleet: Fleet, played: PlayedMinions): Promise<Row[]> {
  const answered = new Set<unknown>();
  const answering = hear(fromMaster.job, async ({ jid, calls }, channel: Channel) => {
    if (!(await channel.request(fromMinion.take, { jid, pid: process.pid }))) return;
    const value = calls[0]?.kwargs.get('text') ?? null;
    await channel.request(fromMinion.end, { jid, ending: { outcome: 'returned', result: { value, retcode: 0 } } });
    answered.add(value);
  });
  const minions: Channel[] = [];
  while (minions.length < MINIONS) minions.push(await played.join(`web${minions.length}`, answering));
  let dropped = 0;
  const listener = await hearEvents(fleet, 'salt/reactor/dropped', (_, data) => (dropped += drops.parse(data).count));

  const { pid } = fleet.daemon('master');
  const [cpuBefore, start] = [cpuSeconds(pid), performance.now()];
  await sendSteadily(minions);
  await waitFor('every reaction', () => answered.size + dropped === EVENTS);
  const [seconds, cpu] = [(performance.now() - start) / 1000, cpuSeconds(pid) - cpuBefore];
  listener.lose('the measuring has ended');

  const [sending, reacted] = [EVENTS / EVENTS_A_SECOND, answered.size / EVENTS_A_SECOND];
  const times = (part: number, whole: number) => ({
    figures: `${part.toFixed(1)} s / ${whole.toFixed(1)} s`,
    value: part / whole,
  });
  const drop = { figures: `${dropped} / ${EVENTS}`, value: dropped / EVENTS };
  return [
    { work: `Reactor at ${EVENTS_A_SECOND} events a second: dropped / sent`, ...drop, unit: '×', bound: { atMost: 0 } },
    {
      work: 'Until the last return is stored / sending',
      ...times(seconds, sending),
      unit: '×',
      bound: { atMost: 1.1 },
    },
    { work: "The master's CPU time / sending the events that it reacted to", ...times(cpu, reacted), unit: '×' },
  ];
}

async function sendSteadily(minions: readonly Channel[]): Promise<void> {
  const start = performance.now();
  const sent: unknown[] = [];
  for (let number = 0; number < EVENTS; number++) {
    const early = start + (number * 1000) / EVENTS_A_SECOND - performance.now();
    if (early > 0) await sleep(early);
    sent.push(
      minions[number % minions.length]?.request(fromMinion.event, { tag: 'bench/event', data: dict({ number }) }),
    );
  }
  await Promise.all(sent);
}
