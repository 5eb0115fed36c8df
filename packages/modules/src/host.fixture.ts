import fs from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildCatalog } from '@brine/catalog';
import { FileRoots } from '@brine/compiler';
import { dict, isDict, isList, silentLogger, str, type DeclaredState, type Dict, type Value } from '@brine/core';
import { runCatalog, type RunContext } from '@brine/engine';
import { parseArguments, parseYaml } from '@brine/formats';
import { callerOf, pureFunctions, Registry, Returned, type HostContext } from '@brine/functions';
import { Renderer, renderSettingsFrom } from '@brine/render';
import { hostFunctions, stateFunctions } from './registry';

/** Mappings as objects, for comparing in tests. */
export function plain(value: Value): unknown {
  if (isDict(value)) return Object.fromEntries([...value].map(([key, item]) => [str(key), plain(item)]));
  return isList(value) ? [...value].map(plain) : value;
}

/** A scratch folder on the real host, with the real engine. `@OUT@` in any text stands for its work folder. */
export class ScratchHost {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'brine-')));
  readonly out = join(this.root, 'out');
  readonly grains = dict({ id: 'web1' });
  readonly pillar = dict();
  readonly settings = dict({ config_dir: join(this.root, 'etc') });
  readonly stop = new AbortController();
  readonly #servers: Server[] = [];

  constructor() {
    fs.chmodSync(this.root, 0o755);
    for (const folder of ['out', 'salt', 'cache', 'etc']) fs.mkdirSync(join(this.root, folder));
  }

  remove(): void {
    this.stop.abort();
    for (const server of this.#servers) server.close().closeAllConnections();
    fs.rmSync(this.root, { recursive: true, force: true });
  }

  /** Writes files under the root: `out/...` is the work folder and `salt/...` the file root. */
  write(files: Readonly<Record<string, string | Uint8Array>>): void {
    for (const [name, contents] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(this.root, name)), { recursive: true });
      fs.writeFileSync(join(this.root, name), contents);
    }
  }

  read(name: string): string {
    return fs.readFileSync(join(this.root, name), 'utf8');
  }

  /** Starts a web server on loopback, and gives its address. */
  async serve(listener: RequestListener): Promise<string> {
    const server = createServer(listener);
    this.#servers.push(server);
    await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
    const address = server.address();
    return `http://127.0.0.1:${typeof address === 'object' && address ? address.port : 0}`;
  }

  /** Calls a function with words as the command line has them. */
  async call(fun: string, ...words: string[]): Promise<{ value: unknown; retcode: number }> {
    const call = { fun, ...parseArguments(words.map((word) => word.replaceAll('@OUT@', this.out))) };
    const result = await new Registry(hostFunctions).get(fun).invoke(call, this.context('operator'));
    return result instanceof Returned
      ? { value: plain(result.value), retcode: result.retcode }
      : { value: plain(result), retcode: 0 };
  }

  /** Runs states written as `file.absent {name: /x}`, whose IDs are s0, s1 and so on. Gives each one's fields. */
  async run(states: readonly string[], { dryRun = false } = {}): Promise<Dict[]> {
    const { results } = await runCatalog(buildCatalog(states.map((line, index) => this.#declare(line, index))), {
      states: new Registry(stateFunctions),
      context: this.context('state'),
      dryRun,
      failhard: false,
      onResults: () => undefined,
      reload: () => undefined,
      fireEvent: () => undefined,
      renderDelayed: () => Promise.reject(new Error('a fixture has no compiler')),
    });
    return results.map(({ fields }) => fields);
  }

  async apply(...states: string[]): Promise<unknown[]> {
    return (await this.run(states)).map(plain);
  }

  async predict(...states: string[]): Promise<unknown[]> {
    return (await this.run(states, { dryRun: true })).map(plain);
  }

  context(origin: HostContext['origin']): RunContext {
    const opts = this.settings;
    const files = new FileRoots(new Map([['base', [join(this.root, 'salt')]]]));
    const functions = callerOf<HostContext>(new Registry([...pureFunctions, ...hostFunctions]), () => context);
    const scope = { grains: this.grains, pillar: this.pillar, opts, files, functions, log: silentLogger };
    const templates = new Renderer().within({ ...scope, settings: renderSettingsFrom(opts) });
    const own = { id: 'web1', saltenv: 'base', cacheDir: join(this.root, 'cache'), signal: this.stop.signal };
    const context: RunContext = { ...scope, ...own, templates, origin, jobVariables: new Map() };
    return context;
  }

  #declare(line: string, index: number): DeclaredState {
    const [, module = '', fun = '', rest = ''] = /^(\w+)\.(\w+)(.*)$/s.exec(line) ?? [];
    const written = parseYaml(rest.replaceAll('@OUT@', this.out), 'test');
    const args = isDict(written) ? written : dict();
    const id = `s${index}`;
    const name = args.get('name') ?? id;
    args.delete('name');
    return { id, module, fun, name, sls: 's', saltenv: 'base', args, place: { file: 's.sls', line: index + 1 } };
  }
}
