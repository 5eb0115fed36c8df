import { masterId } from '@brine/config';
import { arrivesWithin, type Dict } from '@brine/core';
import { answer, fromMaster, hear, type Channel, type Route } from '@brine/transport';
import type { MasterParts, MasterView } from '../runners/context';
import { takeInventory } from './inventory';
import { toPeer, type Running } from './messages';

// Each of these is asked of the whole cluster. This master answers for itself with the same code as for another.

type Parts = Pick<MasterParts, 'cluster' | 'jobs' | 'orchestrations'> & Pick<MasterView, 'roster'>;

export function questionRoutes(parts: MasterParts): Route<Channel>[] {
  const { roster } = parts;
  return [
    answer(toPeer.underWay, () => underWayHere(parts)),
    answer(toPeer.running, () => runningHere(parts)),
    answer(toPeer.cancel, (jid) => cancelHere(parts, jid)),
    answer(toPeer.probe, ({ minions, timeoutMs }) => probeHere(parts, minions, timeoutMs)),
    answer(toPeer.minionOpts, (id) => roster.daemonOf(id)?.facts.opts ?? null),
    hear(toPeer.refresh, (id) => roster.daemonOf(id)?.channel.notify(fromMaster.refresh, null)),
    hear(toPeer.fetched, (url) => fetchHere(parts, [url])),
    answer(toPeer.fetch, async (urls) => ({ master: masterId(parts.opts), faults: await fetchHere(parts, urls) })),
    answer(toPeer.inventory, () => takeInventory(parts)),
  ];
}

/** The batches and orchestrations that are under way. */
export async function jobsUnderWay(parts: Parts): Promise<string[]> {
  parts.cluster.assertSeated();
  return [underWayHere(parts), ...(await parts.cluster.askAll(toPeer.underWay, null))].flat();
}

export async function partsRunning(parts: Parts): Promise<Running[]> {
  parts.cluster.assertSeated();
  return [runningHere(parts), ...(await parts.cluster.askAll(toPeer.running, null))].flat();
}

/** Stops a batch, and gives the minions that it holds back, or an orchestration. Null if no master runs the job. */
export async function cancel(parts: Parts, jid: string): Promise<string | string[] | null> {
  const answers = [await cancelHere(parts, jid), ...(await parts.cluster.askAll(toPeer.cancel, jid))];
  return answers.find((each) => each !== null) ?? null;
}

/** Those of the minions that answer in time. A link can look connected for a while after it has died. */
export async function probe(parts: Parts, minions: string[], timeoutMs: number): Promise<Set<string>> {
  const ofOthers = parts.cluster.askAll(toPeer.probe, { minions, timeoutMs }, timeoutMs);
  const answered = [await probeHere(parts, minions, timeoutMs), ...(await ofOthers)];
  parts.cluster.assertSeated();
  return new Set(answered.flat());
}

/** The settings that a minion has announced, while it is connected. */
export async function optsOf({ roster, cluster }: Parts, minion: string): Promise<Dict | undefined> {
  const own = roster.daemonOf(minion)?.facts.opts;
  if (own || !roster.isConnected(minion)) return own;
  return (await cluster.askAll(toPeer.minionOpts, minion)).find((opts) => opts !== null);
}

/** Has the other masters fetch these git remotes, and gives why any could not, by address. */
export async function fetchElsewhere(
  { cluster }: Parts,
  urls: string[],
  timeoutMs: number,
): Promise<Map<string, string>> {
  const answers = await cluster.askAll(toPeer.fetch, urls, timeoutMs);
  return new Map(
    answers.flatMap(({ master, faults }) => [...faults].map(([url, fault]) => [url, `${master}: ${fault}`])),
  );
}

async function fetchHere({ sources: { git } }: MasterParts, urls: readonly string[]): Promise<Map<string, string>> {
  const { remotes } = git ?? {};
  const updates = remotes?.repositories.filter(({ url }) => urls.includes(url)).map((each) => remotes.update(each));
  const outcomes = await Promise.all(updates ?? []);
  return new Map(outcomes.flatMap(({ repository, fault }) => (fault === undefined ? [] : [[repository.url, fault]])));
}

function underWayHere({ jobs, orchestrations }: Parts): string[] {
  return [...orchestrations.jids, ...jobs.batches.jobs.map(({ jid }) => jid)];
}

function runningHere({ jobs }: Parts): Running[] {
  return jobs.runningParts().map(({ job, minion, pid }) => ({ jid: job.jid, minion, pid }));
}

async function cancelHere({ jobs, orchestrations }: Parts, jid: string): Promise<string | string[] | null> {
  const reason = 'it was cancelled';
  if (orchestrations.stop(jid, reason)) return 'The orchestration will start nothing more.';
  return (await jobs.batches.stop(jid, reason)) ?? null;
}

async function probeHere({ roster }: Parts, minions: readonly string[], timeoutMs: number): Promise<string[]> {
  const answers = await Promise.all(
    minions.map(async (id) => {
      const asked = roster.daemonOf(id)?.channel.request(fromMaster.probe, null);
      return asked !== undefined && arrivesWithin(timeoutMs, asked);
    }),
  );
  return minions.filter((_, index) => answers[index]);
}
