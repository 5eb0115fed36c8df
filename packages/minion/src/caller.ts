import fs from 'node:fs';
import path from 'node:path';
import { Shelf } from '@brine/compiler';
import type { GitSettings } from '@brine/config';
import { BRINE_VERSION, nextJid, type Call, type Dict } from '@brine/core';
import type { Job } from './context';
import { Minion, type MinionSetup } from './minion';
import { Performer, type Performance } from './performer';
import { LocalUpstream, type LocalGit } from './upstream/local';

/** One `salt-call`. */
export interface CallerJob {
  readonly calls: Call[];
  readonly user: string;
  readonly signal: AbortSignal;
  readonly onResults: Job['onResults'];
  readonly onReveal?: Job['onReveal'];
}

export type CallerReturn = Performance & { readonly jid: string };

export async function readGrains(setup: MinionSetup): Promise<Dict> {
  return (await masterlessMinion(setup, new AbortController().signal)).facts.grains;
}

/** `jid` is for a job that a master has already stored. */
export async function callLocally(
  setup: MinionSetup,
  { jid = nextJid(), calls, signal, onResults, onReveal }: Omit<CallerJob, 'user'> & { readonly jid?: string },
): Promise<CallerReturn> {
  const minion = await masterlessMinion(setup, signal);
  if (!calls.every(compilesItsOwnPillar)) await minion.announce(signal);
  return {
    jid,
    ...(await new Performer(minion, setup.onMaster).perform(calls, {
      jid,
      signal,
      onResults,
      onReveal,
      isOnHost: true,
    })),
  };
}

function compilesItsOwnPillar({ fun }: Call): boolean {
  return fun.startsWith('state.') || fun === 'pillar.items';
}

async function masterlessMinion(setup: MinionSetup, signal: AbortSignal): Promise<Minion> {
  const { settings } = setup.config;
  // An orchestration's compile hears from the master, so none is kept.
  const shelf = setup.onMaster ? undefined : new Shelf(path.join(settings.cachedir, 'brine', 'catalogs'), buildStamp());
  const git = settings.git && (await gitFor(settings.git, setup, signal));
  const minion = new Minion(setup, new LocalUpstream(settings, setup.log, shelf, setup.onMaster, git));
  await minion.readGrains();
  await minion.adoptSiteGrains(await minion.upstream.site(signal), signal);
  return minion;
}

async function gitFor(
  git: GitSettings,
  { config, onMaster, log }: MinionSetup,
  signal: AbortSignal,
): Promise<LocalGit> {
  const { masterSnapshot, ownRemotes } = await import('./upstream/local-git');
  if (onMaster) return masterSnapshot(git, config.settings, onMaster.snapshot);
  const remotes = await ownRemotes(git, config.settings, log);
  await remotes.fetch(signal);
  return remotes;
}

/** The version alone would not tell two builds from git apart. */
function buildStamp(): string {
  return `${BRINE_VERSION} ${fs.statSync(process.argv[1] ?? process.execPath).ctimeMs}`;
}
