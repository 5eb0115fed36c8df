import { buildCatalog } from '@brine/catalog';
import { BrineError, dict, isDict, silentLogger, str } from '@brine/core';
import type { Awaitable, Call, DeclaredState, Dict, Value } from '@brine/core';
import { parseYaml } from '@brine/formats';
import { alreadyRight, cannot, defineState, otherNamed, Registry, required, text } from '@brine/functions';
import type { ChangePlan, DeclaredStateFunction, Manner } from '@brine/functions';
import type { RunContext, RunOptions, RunReport } from './options';
import { runCatalog } from './run';

export const NAME_ONLY = { name: required(text, 'The name.') };

/** States from lines such as `change conf {require: [pkg]}`, whose functions are in the module `t`. */
export function declare(lines: readonly string[]): DeclaredState[] {
  return lines.map((line, index) => {
    const [fun = '', id = '', ...rest] = line.split(' ');
    const written = parseYaml(rest.join(' '), 'test');
    const args = isDict(written) ? written : dict();
    const name = args.get('name') ?? id;
    args.delete('name');
    return { id, module: 't', fun, name, sls: 's', saltenv: 'base', args, place: { file: 's.sls', line: index + 1 } };
  });
}

function absent(): never {
  throw new Error('the engine reads no files and renders nothing');
}

/** A host that exists only in memory, and keeps a log of what is done to it. */
export class TestHost {
  readonly log: string[] = [];
  readonly calls: (Call & Manner)[] = [];
  readonly stop = new AbortController();
  readonly grains: Dict = new Map();
  readonly states: DeclaredStateFunction[] = [];

  constructor() {
    this.define('right', { plan: () => alreadyRight('right') });
    this.define('fail', { plan: () => cannot('cannot') });
    this.define('change', { plan: ({ name }) => this.change(name) });
    this.define('botch', { plan: ({ name }) => this.change(name, false) });
    this.define('wait', { plan: () => alreadyRight('idle'), react: ({ name }) => this.change(`react ${name}`) });
    this.states.push(
      defineState({
        name: 't.open',
        summary: '',
        parameters: { ...NAME_ONLY, others: otherNamed('Anything.') },
        plan: (args) => ({ ...this.change(args.name), changes: dict(args) }),
      }),
    );
  }

  define(fun: string, declaration: Partial<Parameters<typeof defineState<typeof NAME_ONLY>>[0]>): void {
    this.states.push(
      defineState({ name: `t.${fun}`, summary: '', parameters: NAME_ONLY, plan: absent, ...declaration }),
    );
  }

  change(name: string, result = true, work: () => Awaitable<void> = () => undefined): ChangePlan {
    const changes = dict({ done: name });
    const apply = async () => {
      await work();
      this.log.push(name);
      return { result, comment: 'applied', changes };
    };
    return { kind: 'change', comment: 'would apply', changes, expected: result, apply };
  }

  run(lines: readonly string[], options: Partial<RunOptions> = {}): Promise<RunReport> {
    return runCatalog(buildCatalog(declare(lines)), {
      states: new Registry(this.states),
      context: this.#context(),
      dryRun: false,
      failhard: false,
      onResults: () => undefined,
      renderDelayed: absent,
      reload: (what) => void this.log.push(`reload ${what}`),
      fireEvent: (tag) => void this.log.push(`event ${tag}`),
      ...options,
    });
  }

  /** `cmd.retcode` knows the commands `yes` and `no`, and `test.echo` and `test.arg` give back what they get. */
  #answer(call: Call, manner?: Manner): Value {
    this.calls.push({ ...call, ...manner });
    const [first = null] = call.args;
    if (call.fun === 'test.echo') return first;
    if (call.fun === 'test.arg') return new Map(call.kwargs);
    if (call.fun === 'cmd.retcode' && (first === 'yes' || first === 'no')) return first === 'yes' ? 0 : 1;
    throw new BrineError(`cannot answer ${call.fun} ${str(first)}`);
  }

  #context(): RunContext {
    return {
      id: 'web1',
      grains: this.grains,
      pillar: dict(),
      opts: dict({ test: true }),
      saltenv: 'base',
      cacheDir: '',
      origin: 'state',
      signal: this.stop.signal,
      log: silentLogger,
      functions: {
        has: () => true,
        names: () => [],
        declarationOf: (name) => ({ name, summary: '', parameters: {}, onlyLooks: name.startsWith('test.') }),
        call: (call) => this.#answer(call),
        invoke: (call, manner) => this.#answer(call, manner),
      },
      files: { environments: absent, list: absent, find: absent, read: absent, localPath: absent },
      templates: { renderData: absent, renderText: absent, topLevelOf: absent },
    };
  }
}

/** Each result's fields by its ID. */
export function byId({ results }: RunReport): Record<string, Record<string, Value>> {
  const plain = (fields: Dict) => Object.fromEntries([...fields].map(([key, value]) => [str(key), value]));
  return Object.fromEntries(results.map(({ fields }) => [str(fields.get('__id__') ?? null), plain(fields)]));
}
