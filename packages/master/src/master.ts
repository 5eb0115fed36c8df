import { masterId, type LoadedConfig, type MasterSettings } from '@brine/config';
import type { Awaitable, Logger } from '@brine/core';
import { openSharedStore, SqliteStore } from '@brine/store';
import { KeyFiles, listenForOperators, MinionListener, serveMasterKey, storageKey } from '@brine/transport';
import { ALONE } from './cluster/cluster';
import { Digests } from './console/digests';
import { EventBus } from './events';
import { Compiles } from './fleet/compiles';
import { FileServer } from './fleet/file-server';
import { minionRoutes } from './fleet/minion-routes';
import { Plans } from './fleet/plans';
import { Roster } from './fleet/roster';
import { JobBoard } from './jobs/job-board';
import { JobSecrets } from './jobs/job-secrets';
import { startPruning } from './jobs/pruning';
import { Admission } from './keys/admission';
import { KeyDesk } from './keys/key-desk';
import { Launcher } from './launch/launcher';
import { tallyWrites } from './metrics/tallied-store';
import { Tally } from './metrics/tally';
import { Mine } from './mine/mine';
import { operatorRoutes } from './operator-routes';
import { Orchestrations } from './orchestration/orchestrations';
import { LastingRenders } from './render/lasting-renders';
import { RENDER_LIMITS, RenderPool } from './render/pool';
import { Sources } from './sources/sources';

export interface MasterSetup {
  readonly config: LoadedConfig<MasterSettings>;
  /** The script that render processes run. */
  readonly renderProgram: string;
  /** The script that each orchestration runs in. */
  readonly orchestrationProgram: string;
  readonly log: Logger;
}

interface Closable {
  close(): Awaitable<void>;
}

/** Starts `salt-master`. If any part cannot start, those that did are closed again. */
export async function startMaster(setup: MasterSetup): Promise<{ stop(): Promise<void> }> {
  const opened: Closable[] = [];
  const stop = async (): Promise<void> => {
    for (const part of opened.splice(0).reverse()) await part.close();
  };
  try {
    await openParts(setup, (part) => {
      opened.push(part);
      return part;
    });
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function openParts(
  { config, renderProgram, orchestrationProgram, log }: MasterSetup,
  own: <Part extends Closable>(part: Part) => Part,
): Promise<void> {
  const { settings, opts } = config;
  const keys = new KeyFiles(settings.pki_dir).own('master');
  const tally = new Tally();
  const sharedStore = settings.store === undefined ? undefined : await openSharedStore(settings.store, log);
  const store = own(sharedStore ?? new SqliteStore(settings.cachedir));
  tallyWrites(store, tally);
  const sharing = sharedStore && { store: sharedStore, keys, pkiDir: settings.pki_dir, name: masterId(opts), log };
  const shared = sharing && (await (await import('./cluster/shared-master')).SharedMaster.open(sharing));
  const cluster = shared ? own(shared.membership) : ALONE;
  const events = new EventBus();
  const roster = await Roster.load(store, cluster, storageKey(keys, 'pillar'), log);
  const gitParts = { settings, store, sharedStore, cluster, roster, events, jobs: () => jobs, log };
  const git = settings.git && own(await (await import('./sources/master-git')).openGit(settings.git, gitParts));
  const sources = new Sources(settings, git);
  const files = new FileServer(sources);
  const siteDigest = async (snapshot?: string) => (await files.site(await sources.obtained(snapshot))).digest;
  const sealingKey = storageKey(keys, 'offers');
  const boardParts = { store, roster, cluster, shared: shared?.jobs, events, siteDigest, sources, sealingKey, log };
  const jobs: JobBoard = own(new JobBoard(boardParts));
  await jobs.resume();
  const jobSecrets = new JobSecrets(roster, settings.secret_pillar);

  const processOptions = { program: renderProgram, masterOpts: opts, limits: RENDER_LIMITS, log };
  const renderers = own(new RenderPool(processOptions, settings.worker_threads));
  const { nodegroups } = settings;
  const mine = new Mine({ store, roster, cluster, nodegroups, sealingKey: storageKey(keys, 'mine'), log });
  const compiles = new Compiles({
    settings,
    mine,
    launcher: () => launcher,
    sources,
    roster,
    renderers,
    tally,
    cluster,
    renders: shared ? new LastingRenders(store, jobs) : store,
    sealingKey: storageKey(keys, 'renders'),
  });
  const plans = new Plans(store, settings);
  const acceptedRoutes = minionRoutes({ plans, roster, mine, jobs, jobSecrets, compiles, files, sources, events, log });
  const admission = new Admission({
    desk: new KeyDesk(store),
    roster,
    cluster,
    events,
    acceptedRoutes,
    autoAccept: settings.auto_accept,
    log,
  });
  const orchestrations = new Orchestrations(orchestrationProgram, opts);
  const launcher: Launcher = new Launcher({
    orchestrations,
    settings,
    opts,
    cluster,
    mine,
    store,
    roster,
    jobs,
    jobSecrets,
    plans,
    digests: new Digests(),
    admission,
    events,
    files,
    sources,
    renderers,
    tally,
    log,
  });

  const { parts } = launcher;
  const reactor = settings.reactor.length > 0 ? new (await import('./reactor/reactor')).Reactor(parts) : undefined;

  const { interface: host, allowed_addresses: allowed } = settings;
  own(await serveMasterKey({ host, port: settings.publish_port }, keys.publicKey, allowed));
  await git?.start();
  const sharedSchedule = await shared?.join(parts, reactor);
  own(
    await MinionListener.open({
      address: { host, port: settings.ret_port },
      allowed,
      pulseMs: Math.round(settings.heartbeat_interval * 1000),
      keys,
      log,
      admit: (applicant) => admission.admit(applicant),
    }),
  );
  const forOperators = operatorRoutes(parts);
  own(await listenForOperators(settings.sock_dir, log, (client) => client.serve(forOperators, client)));
  // These stop first, or they would take the closing connections for minions and operators that went away.
  own(orchestrations);
  own(jobs.batches);
  if (reactor) own(reactor);
  own({ close: startPruning(store, settings, () => cluster.now(), log) });
  if (sharedSchedule) own(sharedSchedule);
  else if (settings.schedule.length > 0) own((await import('./launch/master-schedule')).startSchedule(parts));
  log.info(`listening for minions on ${host}, ports ${settings.publish_port} and ${settings.ret_port}`);
}
