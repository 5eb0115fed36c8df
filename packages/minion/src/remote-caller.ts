import { describeError, unlessAborted, type StateResult } from '@brine/core';
import { answer, fromMaster, fromMinion, routes, type MasterLink } from '@brine/transport';
import type { CallerJob, CallerReturn } from './caller';
import { Minion, type MinionSetup } from './minion';
import { Outtray } from './outtray';
import { Performer } from './performer';
import { sendable, sendableResults } from './sendable';
import { linkToMaster } from './upstream/link';
import { RemoteUpstream } from './upstream/remote';

const REPORT_PATIENCE_MS = 10_000;

/** Runs a `salt-call` as a job of the master's, on a connection of its own. No daemon need be running here. */
export async function callThroughMaster(setup: MinionSetup, job: CallerJob): Promise<CallerReturn> {
  const { settings } = setup.config;
  const link = linkToMaster(settings, 'caller', setup.log, async (channel, master) => {
    minion.moveTo(master, channel);
    channel.serve(
      routes(
        upstream.hostCalls,
        upstream.newSecrets,
        answer(fromMaster.slowGrains, (names) => minion.lookUp(names)),
      ),
      null,
    );
    await minion.adoptSiteGrains(await upstream.siteFeed.over(channel), job.signal);
    const { grains, opts } = minion.facts;
    minion.pillar = await channel.request(fromMinion.announce, { grains, opts });
  });
  const upstream = new RemoteUpstream(link, settings.cachedir, setup.log);
  const minion = new Minion(setup, upstream);
  try {
    await minion.readGrains();
    await unlessAborted(job.signal, link.connectPatiently());
    void link.keepConnected();
    return await runRegistered(job, minion, link);
  } finally {
    link.close();
  }
}

async function runRegistered(job: CallerJob, minion: Minion, link: MasterLink): Promise<CallerReturn> {
  const { calls, user, signal, onReveal } = job;
  const jid = await link.ask(fromMinion.register, { calls, user }, signal);
  const onResults = (batch: StateResult[], total: number): void => {
    const results = sendableResults(batch);
    if (results) link.channel?.notify(fromMinion.progress, { jid, total, results });
    job.onResults(batch, total);
  };
  const performed = await new Performer(minion).perform(calls, { jid, signal, onResults, onReveal, isOnHost: true });

  const ending = { ...performed, result: sendable(performed.result) };
  const outtray = new Outtray(minion.settings.cachedir, minion.log);
  outtray.keep(jid, ending);
  const patience = AbortSignal.timeout(REPORT_PATIENCE_MS);
  try {
    await link.ask(fromMinion.end, { jid, ending }, patience);
    outtray.discard(jid);
    await unlessAborted(patience, outtray.deliverAll(link.channel));
    if (minion.hasGrainsFileChanged) await minion.refresh(patience);
  } catch (error) {
    minion.log.warn(`the return of ${jid} is kept until the master has it: ${describeError(error)}`);
  }
  return { jid, ...performed };
}
