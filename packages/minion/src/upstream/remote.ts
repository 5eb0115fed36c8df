import { BrineError, CallRecord, compileResultSchema, decodeAs, dict, unlessAborted } from '@brine/core';
import type { Call, DelayedRequest, Dict, FunctionCaller, LocalFileSource, Logger, LogLine } from '@brine/core';
import { Redactor, Secrets, type MinionFacts, type PillarRequest, type Value } from '@brine/core';
import { answer, ConnectionLostError, fromMaster, fromMinion } from '@brine/transport';
import type { BodyOf, Channel, MasterLink, Route } from '@brine/transport';
import { sendEvent, sendStateEvent } from './events';
import { FileCache } from './file-cache';
import { MasterFiles, type Ask, type KnownManifests } from './master-files';
import { SiteFeed } from './site-feed';
import type { Compilation, Compiled, PlanKeeper, SiteSource, Upstream } from './upstream';

type HostCall = (call: Call, pillar: Dict | undefined) => Promise<Value>;

type CompileFields = Omit<BodyOf<typeof fromMinion.compile>, 'request'>;

interface CompileReply {
  readonly result: Uint8Array;
  readonly log: readonly LogLine[];
}

/** The master, as a minion's upstream. */
export class RemoteUpstream implements Upstream {
  readonly #link: MasterLink;
  readonly #log: Logger;
  readonly #cache: FileCache;
  readonly #manifests: KnownManifests = new Map();
  readonly #compiles = new Map<number, HostCall>();
  #lastTicket = 0;
  readonly siteFeed: SiteFeed;

  /** Answers the master's host calls, but only for a compile that this process has asked for and still awaits. */
  readonly hostCalls: Route<unknown> = answer(fromMaster.hostCall, ({ ticket, call, pillar }) => {
    const answerCall = this.#compiles.get(ticket);
    if (!answerCall) throw new BrineError('the job that asked for this compile has ended');
    return answerCall(call, pillar);
  });

  readonly newSecrets: Route<unknown> = answer(fromMaster.secrets, (secrets) => {
    this.secrets.add(secrets);
    return null;
  });

  constructor(
    link: MasterLink,
    cacheDir: string,
    log: Logger,
    readonly secrets = new Secrets(),
  ) {
    this.#log = secrets.guard(log);
    this.#link = link;
    this.#cache = new FileCache(cacheDir);
    this.siteFeed = new SiteFeed(this.#cache);
  }

  announce({ grains, opts }: MinionFacts, signal: AbortSignal): Promise<Dict> {
    return this.#link.ask(fromMinion.announce, { grains, opts }, signal);
  }

  pillar(_facts: MinionFacts, request: PillarRequest, signal: AbortSignal, jid?: string): Promise<Dict> {
    return this.#link.ask(fromMinion.pillar, { ...request, jid: this.siteFeed.nameFor(jid) }, signal);
  }

  compile(compilation: Compilation): Promise<Compiled> {
    const { request } = compilation;
    return this.#ask(compilation, (channel, fields) => channel.request(fromMinion.compile, { ...fields, request }));
  }

  compileDelayed(compilation: Compilation<DelayedRequest>): Promise<Compiled> {
    const { request } = compilation;
    return this.#ask(compilation, (channel, fields) =>
      channel.request(fromMinion.compileDelayed, { ...fields, request }),
    );
  }

  fireStateEvent(jid: string, name: string, data: Dict): Promise<void> {
    return sendStateEvent(this.#link, {
      jid,
      name: this.secrets.hide(name),
      data: new Redactor(this.secrets).value(data),
    });
  }

  readonly sendEvent: Upstream['sendEvent'] = (event, signal) =>
    sendEvent(this.#link, new Redactor(this.secrets).event(event), signal);

  readonly mine: Upstream['mine'] = {
    read: (query, _asker, signal) => this.#link.ask(fromMinion.readMine, query, signal),
    edit: (edit, signal) => this.#link.ask(fromMinion.editMine, edit, signal),
  };

  get plans(): PlanKeeper {
    return { keys: this.#link.keys, fetch: (jid, signal) => this.#link.ask(fromMinion.plan, jid, signal) };
  }

  files(signal: AbortSignal, jid?: string): LocalFileSource {
    const ask: Ask = (message, body) => this.#link.ask(message, body, signal);
    return new MasterFiles(ask, this.#manifests, this.#cache, this.siteFeed.nameFor(jid));
  }

  site(signal: AbortSignal, jid?: string): Promise<SiteSource> {
    return this.siteFeed.current((message, body) => this.#link.ask(message, body, signal), jid);
  }

  /** Asks again if the master is lost. The new attempt gets the answers that the old one got, so no call is made twice. */
  async #ask<Reply extends CompileReply>(
    { job: { jid, signal }, hostFor, hostFunctions }: Compilation<unknown>,
    send: (channel: Channel, fields: CompileFields) => Promise<Reply>,
  ): Promise<Omit<Reply, keyof CompileReply> & Compiled> {
    const record = new CallRecord();
    let host: FunctionCaller | undefined;
    for (;;) {
      const channel = await this.#link.connected(signal);
      const [ticket, replay] = [++this.#lastTicket, record.replay()];
      this.#compiles.set(ticket, (call, pillar) =>
        replay(call, async () => (host ??= hostFor(pillar ?? dict())).call(call)),
      );
      try {
        const fields = {
          jid,
          ticket,
          functions: hostFunctions.join('\n'),
          wantsLog: this.#log.isLevelEnabled('debug'),
        };
        const { result, log, ...rest } = await unlessAborted(signal, send(channel, fields));
        for (const { level, message } of log) this.#log[level](message);
        return { ...rest, result: decodeAs(compileResultSchema, result) };
      } catch (error) {
        if (!(error instanceof ConnectionLostError)) throw error;
      } finally {
        this.#compiles.delete(ticket);
      }
    }
  }
}
