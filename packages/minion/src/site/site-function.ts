import { fromPlain, unlessAborted } from '@brine/core';
import { callerOf, functionsOf, type DeclaredFunction, type Registry } from '@brine/functions';
import type { MinionContext } from '../context';
import type { SiteFunctionContext } from './interface';
import type { SiteScript } from './script';
import { checked, functionShape } from './shapes';
import { licensedCall, siteContextOf, type Licence, type Looker } from './site-context';

export type MinionFunction = DeclaredFunction<MinionContext>;

/** A site's execution function, as the minion runs any other. */
export function siteFunction(
  written: unknown,
  onlyLooks: boolean,
  script: SiteScript,
  builtIns: Registry<MinionFunction>,
): MinionFunction {
  const { run, ...declaration } = checked(functionShape, written, 'the declaration');
  const licenceFor = (functions: Looker): Licence => ({
    holder: `the query ${declaration.name}`,
    acting: () => (onlyLooks ? undefined : functions),
  });
  return functionsOf<MinionContext>({ onlyLooks })({
    ...declaration,
    run(args, context) {
      const original = callerOf(builtIns, () => context);
      const handed: SiteFunctionContext = {
        ...siteContextOf(context, licenceFor(context.functions)),
        callBuiltIn: licensedCall(original, licenceFor(original)),
      };
      return unlessAborted(
        context.signal,
        script.guard(async () => fromPlain(await run(args, handed))),
      );
    },
  });
}
