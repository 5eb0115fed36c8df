import { BrineError, compileResultSchema, decodeAs, describeError, dict, unlessAborted } from '@brine/core';
import type { Dict, FunctionCaller, LocalFileSource, MinionFacts, PillarRequest } from '@brine/core';
import { answer, ConnectionLostError, fromMaster, fromMinion, type MasterLink, type Route } from '@brine/transport';
import { FileCache } from './file-cache';
import { MasterFiles, type KnownManifests } from './master-files';
import type { Compilation, Compiled, Upstream } from './upstream';

interface OpenCompile {
  readonly hostFor: Compilation['hostFor'];
  host?: FunctionCaller;
}

/** The master, as a minion's upstream. */
export class RemoteUpstream implements Upstream {
  readonly #link: MasterLink;
  readonly #cache: FileCache;
  readonly #manifests: KnownManifests = new Map();
  readonly #compiles = new Map<number, OpenCompile>();
  #lastTicket = 0;

  /** Answers the master's host calls, but only for a compile that this process has asked for and still awaits. */
  readonly hostCalls: Route<unknown> = answer(fromMaster.hostCall, ({ ticket, call, pillar }) => {
    const compile = this.#compiles.get(ticket);
    if (!compile) throw new BrineError('the job that asked for this compile has ended');
    compile.host ??= compile.hostFor(pillar ?? dict());
    return compile.host.call(call);
  });

  constructor(link: MasterLink, cacheDir: string) {
    this.#link = link;
    this.#cache = new FileCache(cacheDir);
  }

  announce({ grains, opts }: MinionFacts, signal: AbortSignal): Promise<Dict> {
    return this.#link.ask(fromMinion.announce, { grains, opts }, signal);
  }

  pillar(_facts: MinionFacts, request: PillarRequest, signal: AbortSignal): Promise<Dict> {
    return this.#link.ask(fromMinion.pillar, request, signal);
  }

  async compile({ request, hostFor, hostFunctions, signal }: Compilation): Promise<Compiled> {
    for (;;) {
      const channel = await this.#link.connected(signal);
      const ticket = ++this.#lastTicket;
      const compile: OpenCompile = { hostFor };
      this.#compiles.set(ticket, compile);
      try {
        const asked = channel.request(fromMinion.compile, { ticket, request, functions: hostFunctions });
        const { result, pillar } = await unlessAborted(signal, asked);
        return { result: decodeAs(compileResultSchema, result), pillar };
      } catch (error) {
        if (!(error instanceof ConnectionLostError)) throw error;
        // Compiling again would make the host calls again.
        if (compile.host) throw new BrineError(`the master was lost in mid-compile (${error.message}); no state ran`);
      } finally {
        this.#compiles.delete(ticket);
      }
    }
  }

  fireStateEvent(jid: string, name: string, data: Dict): void {
    try {
      this.#link.channel?.notify(fromMinion.stateEvent, { jid, name, data });
    } catch (error) {
      // An event that is too large to send must not stop the run that fired it.
      this.#link.channel?.notify(fromMinion.stateEvent, { jid, name, data: dict({ _trimmed: describeError(error) }) });
    }
  }

  files(signal: AbortSignal): LocalFileSource {
    return new MasterFiles((message, body) => this.#link.ask(message, body, signal), this.#manifests, this.#cache);
  }
}
