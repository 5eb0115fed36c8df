import type { TreeSettings } from '@brine/config';
import { dict, type Dict, type FileSource, type FunctionCaller, type Logger } from '@brine/core';
import { callerOf, type PureContext, type PureFunction, type Registry } from '@brine/functions';
import { renderSettingsFrom, type Renderer } from '@brine/render';

/** What outlives a compile. */
export interface Toolkit {
  readonly renderer: Renderer;
  readonly pureFunctions: Registry<PureFunction>;
  readonly log: Logger;
}

/** All that a template can learn from. */
export interface Inputs {
  readonly id: () => string;
  readonly grains: Dict;
  readonly pillar: Dict;
  readonly opts: Dict;
  /** The files behind `salt://`. */
  readonly files: FileSource;
  /** Where imports come from, if not from `files`. */
  readonly imports?: FileSource;
  readonly host: (context: PureContext) => FunctionCaller;
  readonly onVolatile?: () => void;
}

/** Joins templates, pure functions and the host, each of which may call on the others. */
export function openScope(toolkit: Toolkit, settings: TreeSettings, inputs: Inputs): PureContext {
  const { renderer, pureFunctions, log } = toolkit;
  const { grains, pillar, opts, files, imports = files, onVolatile } = inputs;
  let made: FunctionCaller | undefined;
  const caller = (): FunctionCaller => (made ??= callerOf(pureFunctions, () => context, inputs.host(context)));
  const functions: FunctionCaller = {
    has: (fun) => caller().has(fun),
    names: () => caller().names(),
    call(call) {
      if (pureFunctions.find(call.fun)?.volatile) onVolatile?.();
      return caller().call(call);
    },
  };
  const shared = { grains, pillar, opts, functions, log };
  const renderSettings = renderSettingsFrom(renderOpts(settings));
  const context: PureContext = {
    ...shared,
    get id() {
      return inputs.id();
    },
    saltenv: settings.saltenv ?? 'base',
    files,
    templates: renderer.within({ ...shared, settings: renderSettings, files: imports, onVolatile }),
  };
  return context;
}

export function renderOpts(settings: TreeSettings): Dict {
  const { renderer, jinja_env, jinja_sls_env, jinja_trim_blocks, jinja_lstrip_blocks, allow_undefined } = settings;
  return dict({ renderer, jinja_env, jinja_sls_env, jinja_trim_blocks, jinja_lstrip_blocks, allow_undefined });
}
