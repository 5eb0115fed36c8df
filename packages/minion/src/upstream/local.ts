import { Compiler, isOwnPillar, stateFileRoots } from '@brine/compiler';
import type { MinionSettings } from '@brine/config';
import type { Dict, LocalFileSource, Logger, MinionFacts, PillarRequest } from '@brine/core';
import { callerOf, Registry, type HostContext, type PureContext } from '@brine/functions';
import { hostFunctions } from '@brine/modules';
import type { Compilation, Compiled, Upstream } from './upstream';

/** A masterless minion's upstream: the master's compiler, joined by a function call in place of the network. */
export class LocalUpstream implements Upstream {
  readonly #settings: MinionSettings;
  readonly #compiler: Compiler;
  readonly #files: LocalFileSource;
  readonly #hostFunctions = new Registry(hostFunctions);

  constructor(settings: MinionSettings, log: Logger) {
    this.#settings = settings;
    this.#compiler = new Compiler({ settings, log });
    this.#files = stateFileRoots(settings);
  }

  announce(facts: MinionFacts, signal: AbortSignal): Promise<Dict> {
    return this.pillar(facts, {}, signal);
  }

  pillar(facts: MinionFacts, request: PillarRequest, signal: AbortSignal): Promise<Dict> {
    const host = { files: this.#files, cacheDir: this.#settings.cachedir, signal, origin: 'template' } as const;
    return this.#compiler.compilePillar(facts, request, (context: PureContext) =>
      callerOf<HostContext>(this.#hostFunctions, () => ({ ...context, ...host })),
    );
  }

  async compile({ facts, request, hostFor, signal }: Compilation): Promise<Compiled> {
    const { saltenv, pillarenv } = request;
    const pillar = await this.pillar(facts, { saltenv, pillarenv }, signal);
    const result = await this.#compiler.compile(facts, request, pillar, hostFor(pillar));
    return { result, pillar: isOwnPillar(request, facts.opts, this.#settings) ? pillar : undefined };
  }

  fireStateEvent(): void {
    // Only a master has listeners.
  }

  files(): LocalFileSource {
    return this.#files;
  }
}
