import type { TreeSettings } from '@brine/config';
import {
  andThen,
  dict,
  overrideOf,
  type Awaitable,
  type Dict,
  type FileSource,
  type FunctionCaller,
  type Logger,
  type Value,
} from '@brine/core';
import { callerOf, type PureContext, type PureFunction, type Registry } from '@brine/functions';
import { renderSettingsFrom, type Draw, type Renderer } from '@brine/render';
import type { MineQuery, MineReader } from '@brine/target';
import type { CompileSecrets } from './secrets/compile-secrets';

/** What a compile works with. All but its log and its secrets outlive it. */
export interface Toolkit {
  readonly renderer: Renderer;
  readonly pureFunctions: Registry<PureFunction>;
  readonly log: Logger;
  readonly secrets: CompileSecrets;
  readonly draw?: Draw | undefined;
}

export interface HostData {
  readonly grains: Dict;
  readonly pillar: Dict;
  /** The caller's return, in a delayed render. */
  readonly prevRet?: Dict | undefined;
}

export interface Fate {
  readonly draw: Draw;
  readonly call: (make: () => Awaitable<Value>) => Awaitable<Value>;
}

const LIVE_FATE: Fate = { draw: (make) => make(), call: (make) => make() };

/** All that a template can learn from. */
export interface Inputs extends HostData {
  readonly id: () => string;
  readonly opts: Dict;
  /** The files behind `salt://`. */
  readonly files: FileSource;
  /** Where imports come from, if not from `files`. */
  readonly imports?: FileSource;
  readonly host: (context: PureContext) => FunctionCaller;
  readonly mine?: MineReader | undefined;
  readonly onVolatile?: () => void;
  /** Answers in the place of the clock, chance and the mine, for filters and for functions. */
  readonly fate?: Fate;
}

/**
 * An `id` that is asked for only when it is read. V8 would put an object literal's getter in its old generation, from
 * where it keeps all that a compile made alive until the next full collection.
 */
class IdOnRequest {
  static readonly #descriptor = {
    enumerable: true,
    get(this: IdOnRequest): string {
      return this.#ask();
    },
  };

  declare readonly id: string;
  readonly #ask: () => string;

  constructor(ask: () => string) {
    this.#ask = ask;
    Object.defineProperty(this, 'id', IdOnRequest.#descriptor);
  }
}

/** Joins templates, pure functions and the host, each of which may call on the others. */
export function openScope(toolkit: Toolkit, settings: TreeSettings, inputs: Inputs): PureContext {
  const { renderer, pureFunctions, log, secrets } = toolkit;
  const { grains, pillar, opts, onVolatile, fate = LIVE_FATE } = inputs;
  const [files, imports] = [secrets.notingFiles(inputs.files), secrets.notingFiles(inputs.imports ?? inputs.files)];
  const { mine } = inputs;
  const draw: Draw = (make) => {
    onVolatile?.();
    return fate.draw(() => toolkit.draw?.(make) ?? make());
  };
  let made: FunctionCaller | undefined;
  let madeHost: FunctionCaller | undefined;
  const host = (): FunctionCaller => (madeHost ??= inputs.host(context));
  const caller = (): FunctionCaller => (made ??= callerOf(pureFunctions, () => context, host()));
  const functions: FunctionCaller = {
    has: (fun) => caller().has(fun),
    names: () => caller().names(),
    call(call) {
      const pure = pureFunctions.find(call.fun);
      if (pure && host().has(overrideOf(call.fun))) return host().call(call);
      if (!pure?.volatile) return caller().call(call);
      onVolatile?.();
      return fate.call(() => caller().call(call));
    },
  };
  const shared = { grains, pillar, opts, functions, log };
  const renderSettings = renderSettingsFrom(renderOpts(settings));
  const context: PureContext = Object.assign(new IdOnRequest(() => inputs.id()), shared, {
    saltenv: settings.saltenv ?? 'base',
    files,
    mine:
      mine &&
      ((query: MineQuery) =>
        andThen(
          fate.call(() => mine(query)),
          (answer) => secrets.noteForeign(answer),
        )),
    templates: renderer.within({ settings: renderSettings, files: imports, draw, decrypter: secrets, ...shared }),
  });
  return context;
}

export function renderOpts(settings: TreeSettings): Dict {
  const { renderer, jinja_env, jinja_sls_env, jinja_trim_blocks, jinja_lstrip_blocks, allow_undefined } = settings;
  return dict({ renderer, jinja_env, jinja_sls_env, jinja_trim_blocks, jinja_lstrip_blocks, allow_undefined });
}
