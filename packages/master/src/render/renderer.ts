import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Compiler, stateFileRoots, type CompileFacts, type Compiled, type CompileHost } from '@brine/compiler';
import { loadGit, type FileRoots, type GitTrees, type PillarHost, type Trees } from '@brine/compiler';
import { readGitSettings, treeSettingsFrom } from '@brine/config';
import { BrineError, dict, encode, encodedOnce, silentLogger, str, wildcardOf } from '@brine/core';
import type { Catalog, Dict, FunctionCaller, Logger, LogLine, Value } from '@brine/core';
import { dictSchema, SLOW_GRAINS, type GrainLookUp, type MinionFacts } from '@brine/core';
import { callerOf, Registry, type HostContext } from '@brine/functions';
import { hostFunctions } from '@brine/modules';
import type { MineReader } from '@brine/target';
import { answer, channelOver, hear, routes, type BodyOf, type Channel } from '@brine/transport';
import type { Reactions } from '../reactor/reaction';
import { ReactionRenderer } from '../reactor/reaction-renderer';
import { Blame } from './blame';
import { loggerTo } from './forwarded-log';
import { fromRenderer, MINE_QUERY, RUNNER_CALL, toRenderer, type EncodedCompile } from './messages';
import { RenderTransforms } from './transforms';

const MOST_LOG_FOR_A_MINION = 8_000_000;

/** The life of a render process: it compiles what the master sends over `stream`, until that closes. */
export async function serveRenders(stream: Duplex): Promise<void> {
  const channel = channelOver(stream, silentLogger);
  const configure = hear(toRenderer.configure, ({ opts, isDebugging }) => {
    const log = loggerTo((line) => channel.notify(fromRenderer.log, line), isDebugging);
    channel.serve(workingRoutes, new RenderService(channel, stream, opts, log));
  });
  channel.serve(routes(configure), null);
  await channel.closed;
}

const workingRoutes = routes<RenderService>(
  answer(toRenderer.pillar, (body, service) => service.pillar(body)),
  answer(toRenderer.compile, (body, service) => service.compile(body)),
  answer(toRenderer.delayed, (body, service) => service.delayed(body)),
  answer(toRenderer.reactions, (body, service) => service.reactions(body)),
  answer(toRenderer.listTransforms, (body, service) => service.listTransforms(body)),
  answer(toRenderer.makeCall, (body, service) => service.makeCall(body)),
  answer(toRenderer.probe, () => null),
);

interface Task {
  readonly attempt: number;
  readonly snapshot?: string | undefined;
}

class RenderService {
  readonly #channel: Channel;
  readonly #stream: Duplex;
  readonly #compiler: Compiler;
  readonly #masterHost: Pick<HostContext, 'cacheDir' | 'signal' | 'origin'>;
  readonly #folders: FileRoots;
  readonly #git: Promise<GitTrees> | undefined;
  readonly #blame = new Blame((suspect) => this.#channel.notify(fromRenderer.working, suspect));
  readonly #transforms: RenderTransforms;
  readonly #reactions: ReactionRenderer;
  #lastCatalog: { plain: Catalog; encoded: Catalog } | undefined;
  #lastFunctions = { text: '', names: new Set<string>() };
  readonly #hostFunctions = new Registry(hostFunctions);
  readonly #ownHosts = new Map<number, FunctionCaller>();

  constructor(channel: Channel, stream: Duplex, masterOpts: Dict, log: Logger) {
    const settings = treeSettingsFrom(masterOpts);
    this.#channel = channel;
    this.#stream = stream;
    const folder = (name: string): string => str(masterOpts.get(name) ?? '');
    const keyFolders = { config_dir: folder('config_dir'), pki_dir: folder('pki_dir') };
    this.#compiler = new Compiler({ settings: { ...settings, ...keyFolders }, masterOpts, log });
    const [roots, cacheDir] = [stateFileRoots(settings), folder('cachedir')];
    const git = readGitSettings(masterOpts);
    this.#folders = roots;
    this.#git = git && loadGit().then(({ GitTrees }) => new GitTrees(git, settings, cacheDir));
    this.#masterHost = { cacheDir, signal: new AbortController().signal, origin: 'template' };
    this.#reactions = new ReactionRenderer(this.#compiler, roots, masterOpts);
    this.#transforms = new RenderTransforms({
      cacheDir,
      timeoutSeconds: settings.transform_timeout,
      blame: this.#blame,
    });
  }

  pillar({ facts, request, ...task }: BodyOf<typeof toRenderer.pillar>): Promise<Dict> {
    return this.#withOwnHost(task, (host, trees) =>
      this.#compiler.compilePillar({ ...this.#asking(task.attempt, facts), trees }, request, host),
    );
  }

  reactions(order: BodyOf<typeof toRenderer.reactions>): Promise<Reactions[]> {
    return this.#withOwnHost(order, (host, trees) => this.#reactions.render(order, host, trees));
  }

  compile({ facts: known, request, pillar, ...common }: BodyOf<typeof toRenderer.compile>): Promise<EncodedCompile> {
    const facts = this.#asking(common.attempt, known, common.secrets);
    return this.#compileWith(common, (host, log, trees) =>
      this.#compiler.compile({ ...facts, trees }, request, pillar, host, log),
    );
  }

  delayed({ facts: known, order, ...common }: BodyOf<typeof toRenderer.delayed>): Promise<EncodedCompile> {
    const facts = this.#asking(common.attempt, known, common.secrets);
    return this.#compileWith(common, (host, log, trees) =>
      this.#compiler.compileDelayed({ ...facts, trees }, order, host, log),
    );
  }

  async listTransforms({ attempt, snapshot, saltenv }: BodyOf<typeof toRenderer.listTransforms>): Promise<Value> {
    const trees = (await this.#git)?.at(snapshot);
    await this.#takeTurn(attempt);
    return this.#transforms.list(attempt, saltenv, trees?.states ?? this.#folders);
  }

  async makeCall({ attempt, call }: BodyOf<typeof toRenderer.makeCall>): Promise<Value> {
    await this.#takeTurn(attempt);
    const host = this.#ownHosts.get(attempt);
    if (!host) throw new BrineError('the template that made this call is no longer being rendered');
    return host.call(call);
  }

  /** For the operator's own templates, whose host calls run on the master. */
  async #withOwnHost<T>(
    { attempt, snapshot }: Task,
    render: (host: PillarHost, trees?: Trees) => Promise<T>,
  ): Promise<T> {
    const trees = (await this.#git)?.at(snapshot);
    const own = { ...this.#masterHost, files: trees?.states ?? this.#folders };
    await this.#takeTurn(attempt);
    try {
      return await render((context) => {
        const host = callerOf(this.#hostFunctions, () => ({ ...context, ...own }));
        this.#ownHosts.set(attempt, host);
        return this.#hostVia(attempt, new Set([...host.names(), RUNNER_CALL]));
      }, trees);
    } finally {
      this.#ownHosts.delete(attempt);
    }
  }

  async #compileWith(
    { attempt, snapshot, functions, wantsLog }: Task & { functions: string; wantsLog: boolean },
    compile: (host: CompileHost, log: Logger | undefined, trees?: Trees) => Promise<Compiled>,
  ): Promise<EncodedCompile> {
    const trees = (await this.#git)?.at(snapshot);
    const transforms = this.#transforms.runnerFor(attempt, trees?.states ?? this.#folders);
    await this.#takeTurn(attempt);
    const log: LogLine[] = [];
    let room = MOST_LOG_FOR_A_MINION;
    const keep = (line: LogLine): void => {
      if ((room -= line.message.length) >= 0) log.push(line);
    };
    const { scope, ...result } = await compile(
      { functions: this.#hostVia(attempt, this.#namesIn(functions)), transforms },
      wantsLog ? loggerTo(keep, true) : undefined,
      trees,
    );
    const sent = result.kind === 'catalog' ? { ...result, catalog: this.#encoded(result.catalog) } : result;
    return {
      result: encode(sent),
      scope: scope && { ...scope, targets: [...scope.targets] },
      log,
      reuses: this.#compiler.takeReuses(),
    };
  }

  /** A cached catalog goes to one minion after another. */
  #encoded(catalog: Catalog): Catalog {
    if (this.#lastCatalog?.plain !== catalog) this.#lastCatalog = { plain: catalog, encoded: encodedOnce(catalog) };
    return this.#lastCatalog.encoded;
  }

  /** Most minions have the same functions. */
  #namesIn(text: string): Set<string> {
    if (text !== this.#lastFunctions.text) this.#lastFunctions = { text, names: new Set(text.split('\n')) };
    return this.#lastFunctions.names;
  }

  /** Slow grains are asked for as a host call is made, and the master sends that call to the minion. */
  #asking(attempt: number, facts: MinionFacts, known: readonly string[] = []): CompileFacts {
    const host = this.#hostVia(attempt, new Set());
    const lookUp: GrainLookUp = async (names) =>
      dictSchema.parse(await host.call({ fun: SLOW_GRAINS, args: names, kwargs: new Map() }));
    const tell = (secrets: string[]): void => this.#channel.notify(fromRenderer.secrets, { attempt, secrets });
    const mine: MineReader = (query) => host.call({ fun: MINE_QUERY, args: [dict(query)], kwargs: new Map() });
    return { ...facts, mine, lookUp, secrets: { known, tell } };
  }

  #hostVia(attempt: number, names: ReadonlySet<string>): FunctionCaller {
    return {
      names: () => names,
      has: (fun) => names.has(fun) || names.has(wildcardOf(fun)),
      call: (call) =>
        this.#channel.request(fromRenderer.hostCall, { attempt, call }).finally(() => this.#takeTurn(attempt)),
    };
  }

  /** Gives each attempt a turn of the event loop to itself, so that the last one announced is the one that runs. */
  async #takeTurn(attempt: number): Promise<void> {
    await nextTurn();
    // Behind an unsent result the notice would never leave a process that spins, and that result would take the blame.
    while (this.#stream.writableLength > 0) await sleep(1);
    this.#blame.announce({ attempt });
  }
}
