import { OUTCOMES } from '@brine/core';
import type { Metric } from '@brine/transport';
import type { MasterParts } from '../runners/context';
import { COMPILE_BOUNDS, type Tally } from './tally';

const ENDINGS = ['succeeded', 'failed', ...OUTCOMES.filter((outcome) => outcome !== 'returned')];

/** The master's figures as they stand. */
export async function reportMetrics(parts: MasterParts): Promise<Metric[]> {
  const { store, roster, jobs, renderers, orchestrations, tally } = parts;
  const depths: [string, number][] = [
    ['compiles', renderers.waiting],
    ['running', jobs.runningParts().length],
    ['batches', jobs.batches.jobs.length],
    ['orchestrations', orchestrations.jids.length],
    ...[...tally.queues].map(([name, depth]): [string, number] => [name, depth()]),
  ];
  const endings = ENDINGS.map((outcome): [string, number] => [outcome, tally.endings.get(outcome) ?? 0]);
  return [
    gauge('minions_connected', 'Minions whose daemon is connected to any master.', only(roster.countConnected())),
    gauge('minions_held', 'Minions whose daemon is connected to this master.', only(roster.daemons().length)),
    gauge('minions_accepted', 'Minions whose key is accepted.', only(await store.countKeys('accepted'))),
    gauge('keys_pending', 'Keys that await a decision.', only(await store.countKeys('pending'))),
    counter('jobs_total', 'Jobs that were stored.', only(tally.jobs)),
    counter('job_outcomes_total', 'How jobs ended, once for each minion.', by('outcome', endings)),
    compileTimes(tally),
    counter('catalog_cache_hits_total', 'Compiles of states and delayed renders that were reused.', only(tally.reuses)),
    gauge('queue_depth', 'Work that waits or is under way.', by('queue', depths)),
    gauge('store_bytes', 'The room that the store takes.', only(await store.usedBytes())),
    gauge('master_resident_bytes', "The master's own memory.", only(process.memoryUsage.rss())),
  ];
}

function compileTimes({ compiles }: Tally): Metric {
  const samples = [...compiles].flatMap(([kind, { seconds, within }]) => {
    const labels = new Map([['kind', kind]]);
    const buckets = COMPILE_BOUNDS.map((bound, index) => ({
      suffix: '_bucket',
      labels: new Map<string, string>(labels).set('le', bound === Infinity ? '+Inf' : String(bound)),
      value: within[index] ?? 0,
    }));
    return [
      ...buckets,
      { suffix: '_sum', labels, value: seconds },
      { suffix: '_count', labels, value: within.at(-1) ?? 0 },
    ];
  });
  return { name: 'compile_seconds', type: 'histogram', help: 'Compiles, with their waits and host calls.', samples };
}

function gauge(name: string, help: string, samples: Metric['samples']): Metric {
  return { name, type: 'gauge', help, samples };
}

function counter(name: string, help: string, samples: Metric['samples']): Metric {
  return { name, type: 'counter', help, samples };
}

function only(value: number): Metric['samples'] {
  return [{ value }];
}

function by(label: string, values: readonly [string, number][]): Metric['samples'] {
  return values.map(([name, value]) => ({ labels: new Map([[label, name]]), value }));
}
