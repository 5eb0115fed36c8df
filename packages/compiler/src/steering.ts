import { treeSettingsShape, type TreeSettings } from '@brine/config';
import { BrineError, deepCopy, dict, repr, type Dict, type PillarRequest, type Value } from '@brine/core';
import type * as z from 'zod/mini';
import type { Roots } from './roots/root-folders';
import { renderOpts } from './scope';

/** The settings of a pillar compile: the compiling machine's, but for the environments. */
export function pillarSettings(settings: TreeSettings, minionOpts: Dict, request: PillarRequest): TreeSettings {
  const shape = treeSettingsShape;
  const chosen = chooser(minionOpts);
  const saltenv = request.saltenv ?? chosen('saltenv', shape.saltenv) ?? null;
  const follows = chosen('pillarenv_from_saltenv', shape.pillarenv_from_saltenv) ?? settings.pillarenv_from_saltenv;
  const pillarenv =
    request.pillarenv ??
    (follows ? request.saltenv : undefined) ??
    chosen('pillarenv', shape.pillarenv) ??
    (follows ? saltenv : settings.pillarenv);
  return { ...settings, saltenv, pillarenv };
}

/** The settings of a state compile, in which a minion may also choose how its files are rendered and ordered. */
export function stateSettings(settings: TreeSettings, minionOpts: Dict, request: PillarRequest): TreeSettings {
  const shape = treeSettingsShape;
  const chosen = chooser(minionOpts);
  const lockedTo = chosen('lock_saltenv', shape.lock_saltenv) && chosen('saltenv', shape.saltenv);
  if (lockedTo && lockedTo !== (request.saltenv ?? lockedTo)) {
    throw new BrineError(`lock_saltenv holds this minion to the environment '${lockedTo}'`);
  }
  return {
    ...pillarSettings(settings, minionOpts, request),
    renderer: chosen('renderer', shape.renderer) ?? settings.renderer,
    jinja_env: chosen('jinja_env', shape.jinja_env) ?? settings.jinja_env,
    jinja_sls_env: chosen('jinja_sls_env', shape.jinja_sls_env) ?? settings.jinja_sls_env,
    jinja_trim_blocks: chosen('jinja_trim_blocks', shape.jinja_trim_blocks) ?? settings.jinja_trim_blocks,
    jinja_lstrip_blocks: chosen('jinja_lstrip_blocks', shape.jinja_lstrip_blocks) ?? settings.jinja_lstrip_blocks,
    allow_undefined: chosen('allow_undefined', shape.allow_undefined) ?? settings.allow_undefined,
    state_auto_order: chosen('state_auto_order', shape.state_auto_order) ?? settings.state_auto_order,
  };
}

/** A private copy of `opts`, with the settings in force laid over it. */
export function optsWithin(settings: TreeSettings, opts: Dict, own: Readonly<Record<string, Value>>): Dict {
  const { saltenv, pillarenv, nodegroups, state_top, state_auto_order, file_roots } = settings;
  const inForce = dict({
    saltenv,
    pillarenv,
    nodegroups,
    state_top,
    state_auto_order,
    file_roots: rootsOf(file_roots),
  });
  return deepCopy(new Map([...opts, ...renderOpts(settings), ...inForce, ...dict(own)]));
}

export function rootsOf(roots: Roots): Dict {
  return new Map(Array.from(roots, ([saltenv, folders]) => [saltenv, [...folders]]));
}

/** Reads a minion's setting. One that is at its default was not chosen, and leaves the master's in force. */
function chooser(opts: Dict) {
  return <T extends Value>(name: string, schema: z.ZodMiniType<T>): T | undefined => {
    const written = opts.get(name);
    if (written === undefined || written === null) return undefined;
    const read = schema.safeParse(written);
    if (!read.success) throw new BrineError(`the minion's setting '${name}' cannot be ${repr(written)}`);
    return repr(read.data) === repr(schema.parse(undefined)) ? undefined : read.data;
  };
}
