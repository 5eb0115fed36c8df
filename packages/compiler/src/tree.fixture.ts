import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { treeSettingsShape } from '@brine/config';
import { isDict, silentLogger, str } from '@brine/core';
import type { Call, Catalog, CompileRequest, CompileResult, Dict, FunctionCaller, Logger, Value } from '@brine/core';
import { parseYaml } from '@brine/formats';
import type { MineReader } from '@brine/target';
import * as z from 'zod/mini';
import type { Shelf } from './cache/shelf';
import { Compiler, type CompileHost } from './compiler';

/** A minion for tests. Its mappings are written as YAML. */
export interface TestMinion {
  readonly id?: string;
  readonly grains?: string;
  readonly opts?: string;
  readonly pillar?: string;
  readonly host?: FunctionCaller;
  readonly mine?: MineReader;
}

export type Files = Readonly<Record<string, string | Uint8Array>>;

/** A folder of files for tests, removed by `remove`. */
export class ScratchFolder {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), 'brine-compiler-')));

  write(files: Files): void {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(this.at(name)), { recursive: true });
      writeFileSync(this.at(name), contents);
    }
  }

  at(name: string): string {
    return join(this.path, name);
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}

/** A master's compiler for the `salt` and `pillar` folders in `folder`. In `config`, `@` stands for that folder. */
export class ScratchTree {
  readonly compiler: Compiler;

  constructor(folder: ScratchFolder, config = '', log: Logger = silentLogger, shelf?: Shelf) {
    const placed = (text: string): Dict => yaml(text.replaceAll('@/', `${folder.path}/`));
    const opts = new Map([
      ...placed('{file_roots: {base: [@/salt]}, pillar_roots: {base: [@/pillar]}}'),
      ...placed(config),
    ]);
    const settings = z.object(treeSettingsShape).parse(Object.fromEntries(opts));
    const folders = { config_dir: folder.path, pki_dir: folder.at('pki') };
    this.compiler = new Compiler({ settings: { ...settings, ...folders }, masterOpts: opts, log, shelf });
  }

  /** Compiles the SLS names given with commas between them, or with none the top file. */
  compile(names: string, minion: TestMinion = {}, request: Partial<CompileRequest> = {}): Promise<CompileResult> {
    const source = names === '' ? ({ kind: 'top' } as const) : ({ kind: 'sls', names: names.split(',') } as const);
    const whole: CompileRequest = { source, goal: 'catalog', test: false, ...request };
    return this.compiler.compile(factsOf(minion), whole, yaml(minion.pillar), compileHostOf(minion.host));
  }

  async catalog(...given: Parameters<ScratchTree['compile']>): Promise<Catalog> {
    const result = await this.compile(...given);
    if (result.kind === 'catalog') return result.catalog;
    throw new Error(`expected a catalog, but got ${JSON.stringify(result)}`);
  }

  async names(...given: Parameters<ScratchTree['compile']>): Promise<string[]> {
    return (await this.catalog(...given)).states.map(({ name }) => str(name));
  }

  async errors(...given: Parameters<ScratchTree['compile']>): Promise<readonly string[]> {
    const result = await this.compile(...given);
    return result.kind === 'failed' ? result.errors : [];
  }

  pillar(minion: TestMinion = {}, request: Partial<CompileRequest> = {}): Promise<Dict> {
    return this.compiler.compilePillar(factsOf(minion), request, () => minion.host ?? hostOf({}));
  }
}

export function yaml(text = ''): Dict {
  const value = parseYaml(text, 'test');
  return isDict(value) ? value : new Map<Value, Value>();
}

export function hostOf(functions: Readonly<Record<string, (call: Call) => Value | Promise<Value>>>): FunctionCaller {
  return {
    has: (fun) => Object.hasOwn(functions, fun),
    names: () => Object.keys(functions),
    call: (call) => functions[call.fun]?.(call) ?? null,
  };
}

/** Jest cannot load a site's JavaScript, so transforms from files are tested end to end. */
export function compileHostOf(functions = hostOf({})): CompileHost {
  return { functions, transforms: () => Promise.reject(new Error('this tree should have no transform')) };
}

function factsOf({ id = 'web1', grains, opts, mine }: TestMinion) {
  return { id, mine, grains: yaml(grains), opts: yaml(opts) };
}
