import { BrineError, siteCallOf, str, toPlain, unwatched, type Dict, type FunctionCaller } from '@brine/core';
import type { DirectCaller, HostContext } from '@brine/functions';
import { act, query } from '@brine/modules';
import type { Mapping, SiteContext } from './interface';

export type Looker = Pick<DirectCaller<never>, 'call' | 'declarationOf'>;

/** Who is running, and what they may do. */
export interface Licence {
  /** Completes "so ... cannot": "a plan". */
  readonly holder: string;
  /** The functions to act with, or undefined while only looking is allowed. */
  readonly acting: () => Pick<FunctionCaller, 'call'> | undefined;
}

/** What a site's functions and states are handed: ordinary objects, and no way to act that `licence` does not give. */
export function siteContextOf(context: HostContext & { functions: Looker }, licence: Licence): SiteContext {
  const { id, saltenv, log, signal } = context;
  return {
    ...{ id, saltenv, log, signal, query },
    grains: plainMapping(context.grains),
    pillar: plainMapping(context.pillar),
    opts: plainMapping(context.opts),
    call: licensedCall(context.functions, licence),
    async act(program, args, options) {
      if (!licence.acting()) throw refusal(`act('${program}')`, licence);
      return act(program, args, context, options);
    },
  };
}

export function licensedCall(functions: Looker, licence: Licence): SiteContext['call'] {
  return siteCallOf({
    call(call) {
      const acting = licence.acting();
      const declared = functions.declarationOf(call.fun);
      if (!acting && declared && !declared.onlyLooks) throw refusal(call.fun, licence);
      return (acting ?? functions).call(call);
    },
  });
}

/** Each value is copied when it is first read, since a pillar can be large and a grain slow. */
export function plainMapping(mapping: Dict): Mapping {
  const plain: Mapping = {};
  const field = { enumerable: true, configurable: true };
  for (const key of unwatched(mapping).keys()) {
    const keep = (value: unknown): unknown => {
      Object.defineProperty(plain, str(key), { ...field, value, writable: true });
      return value;
    };
    Object.defineProperty(plain, str(key), { ...field, get: () => keep(toPlain(mapping.get(key) ?? null)), set: keep });
  }
  return plain;
}

function refusal(what: string, { holder }: Licence): BrineError {
  return new BrineError(`${what} may change the host, so ${holder} cannot call it`);
}
