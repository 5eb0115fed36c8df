import type { TransformRunner } from '@brine/compiler';
import type { CompileRequest, CompileResult, DelayedRequest, Dict, FunctionCaller } from '@brine/core';
import type { Awaitable, Secrets, SentEvent } from '@brine/core';
import type { FileSource, LocalFileSource, MinionFacts, PillarRequest, SiteListing } from '@brine/core';
import type { MineEdit, MineQuery, TargetedMinion } from '@brine/target';
import type { KeyPair } from '@brine/transport';

export interface Compilation<Request = CompileRequest> {
  /** The same object for every compile of one job. */
  readonly job: { readonly jid: string; readonly signal: AbortSignal };
  readonly facts: MinionFacts;
  readonly request: Request;
  /** Gives what answers the templates' host calls, once the pillar that they are to see is known. */
  readonly hostFor: (pillar: Dict) => FunctionCaller;
  readonly hostFunctions: string[];
  /** For a compiler on this host. */
  readonly transforms: TransformRunner;
  /** For a compiler on this host to call as soon as it knows that it will need `transforms`. */
  readonly prepareTransforms?: () => Promise<void>;
}

export interface Compiled {
  readonly result: CompileResult;
  /** The name to call back with, if the catalog has delayed renders. */
  readonly scope?: string | undefined;
  /** The minion's own pillar, freshly compiled, unless the run asked for that of another environment. */
  readonly pillar?: Dict | undefined;
}

/** The files of a site's own modules. */
export type SiteSource = Pick<SiteListing, 'environments'> & Pick<FileSource, 'read'>;

export interface MineKeeper {
  /** A master goes by what it knows of the asker, and not by `asker`. */
  read(query: MineQuery, asker: TargetedMinion, signal: AbortSignal): Awaitable<Dict>;
  /** Gives the reason for each part of the edit that has no effect. */
  edit(edit: MineEdit, signal: AbortSignal): Awaitable<string[]>;
}

export interface PlanKeeper {
  /** The minion's own, under which it seals its plans. */
  readonly keys: KeyPair;
  /** The plan that this minion's part in a dry run left. Rejects with the reason if there is none. */
  fetch(jid: string, signal: AbortSignal): Promise<Uint8Array>;
}

/** Where a minion's pillar, catalogs and files come from: its master, or a compiler in this process. */
export interface Upstream {
  /** It holds each secret before any pillar or catalog with that secret arrives. */
  readonly secrets: Secrets;
  /** Makes new grains and settings known, and gives the pillar that follows from them. */
  announce(facts: MinionFacts, signal: AbortSignal): Promise<Dict>;
  pillar(facts: MinionFacts, request: PillarRequest, signal: AbortSignal, jid?: string): Promise<Dict>;
  compile(compilation: Compilation): Promise<Compiled>;
  compileDelayed(compilation: Compilation<DelayedRequest>): Promise<Compiled>;
  /** Does nothing where there is no master to hear it. */
  fireStateEvent(jid: string, name: string, data: Dict): Promise<void>;
  /** It is absent where there is no master. */
  readonly sendEvent?: ((event: SentEvent, signal: AbortSignal) => Promise<void>) | undefined;
  readonly mine: MineKeeper;
  /** It is absent where there is no master. */
  readonly plans?: PlanKeeper | undefined;
  /** The file roots as one job sees them. */
  files(signal: AbortSignal, jid?: string): LocalFileSource;
  /** It has at least `base`, the minion's own environment and `saltenv`. */
  site(signal: AbortSignal, jid?: string, saltenv?: string): Promise<SiteSource>;
  /** Is told of each job, where it is this process that holds a job to its git commits. */
  readonly during?: (<T>(jid: string, work: () => Promise<T>) => Promise<T>) | undefined;
}

/** For a daemon with `file_client: local`, which takes jobs from a master and compiles its own tree. Both share their secrets. */
export function withLocalTree(master: Upstream, local: Upstream): Upstream {
  return {
    secrets: local.secrets,
    announce: (facts, signal) => master.announce(facts, signal).then(() => local.announce(facts, signal)),
    pillar: (facts, request, signal, jid) => local.pillar(facts, request, signal, jid),
    compile: (compilation) => local.compile(compilation),
    compileDelayed: (compilation) => local.compileDelayed(compilation),
    fireStateEvent: (jid, name, data) => master.fireStateEvent(jid, name, data),
    sendEvent: master.sendEvent,
    mine: local.mine,
    plans: master.plans,
    files: (signal, jid) => local.files(signal, jid),
    site: (signal, jid, saltenv) => local.site(signal, jid, saltenv),
    during: local.during,
  };
}
