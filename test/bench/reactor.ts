import { setTimeout as sleep } from 'node:timers/promises';
import { dict } from '@brine/core';
import { fromMaster, fromMinion, hear, type Channel } from '@brine/transport';
import { hearEvents } from '../support/event-log';
import { Fleet } from '../support/fleet';
import { PlayedMinions } from '../support/played-minions';
import { waitFor } from '../support/wait';
import type { Row } from './measure';
import { usageOf } from './usage';

const EVENTS_A_SECOND = 1000;
/** More events than the reactor's queue holds, so that the queue alone cannot take them. */
const EVENTS = 20_000;
/** One minion may send only a share of them. */
const MINIONS = 20;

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
  const troubles: string[] = [];
  const listener = await hearEvents(fleet, 'salt/reactor/*', (tag, data) =>
    troubles.push(`${tag} ${JSON.stringify(data)}`),
  );

  const cpuSeconds = () => usageOf(fleet.daemon('master').pid).cpuSeconds;
  const [cpuBefore, start] = [cpuSeconds(), performance.now()];
  await sendSteadily(minions);
  await waitFor('every reaction', () => answered.size === EVENTS || troubles.length > 0);
  const [seconds, cpu] = [(performance.now() - start) / 1000, cpuSeconds() - cpuBefore];
  listener.lose('the measuring has ended');
  if (troubles.length > 0)
    throw new Error(`the reactor did not keep up, using ${cpu.toFixed(1)} s of CPU: ${troubles[0] ?? ''}`);

  const sending = EVENTS / EVENTS_A_SECOND;
  const row = (work: string, value: number): Row => ({
    work,
    figures: `${value.toFixed(1)} s / ${sending} s`,
    value: value / sending,
    unit: '×',
  });
  return [
    {
      ...row(`${EVENTS} events at ${EVENTS_A_SECOND}/s, none dropped: last return / sending`, seconds),
      bound: { atMost: 1.1 },
    },
    row('The CPU time of the master and its render processes / sending', cpu),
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
