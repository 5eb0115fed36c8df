import { BrineError, encode, type CompileRequest, type StateResult } from '@brine/core';
import { Outliner, runCatalog, type RunOptions, type RunReport } from '@brine/engine';
import { Returned } from '@brine/functions';
import type { Job, MinionContext } from '../../context';
import type { RunArguments, Subject } from './arguments';
import { compile, compileFailure, requestFor } from './compile';
import { enabledStates } from './control';
import { Scopes, type AroundRender, type Rendered } from './scopes';
import { sourcesOf } from './sources';
import { RunTransforms } from './transforms';

const STATE_FAILED_RETCODE = 2;
const FIRST_PROGRESS_MS = 250;

/** A catalog that is ready to run. */
export interface CompiledRun extends Rendered {
  readonly request: CompileRequest;
  readonly failhard: boolean | undefined;
  readonly transforms: RunTransforms;
}

/** Where a run departs from the ordinary, as those that make, check and apply a plan do. */
export interface Conduct extends Partial<Pick<RunOptions, 'dryRun' | 'onAlteration'>> {
  /** Takes the results in the job's place. */
  readonly onResults?: Job['onResults'];
  /** May add to each result before anyone sees it. */
  readonly amend?: (result: StateResult) => void;
  readonly aroundRender?: AroundRender;
}

export interface OutlinedReport extends RunReport {
  readonly outline?: Uint8Array | undefined;
}

/** Hands `use` the compiled run, whose transforms stay ready for its delayed renders until `use` is done. */
export function compileRun(
  subject: Subject,
  args: RunArguments,
  context: MinionContext,
  use: (run: CompiledRun) => Promise<Returned>,
): Promise<Returned> {
  return RunTransforms.during(context, async (transforms) => {
    const request = requestFor(subject, 'catalog', args, context);
    const { result, scope } = await compile(request, context, transforms);
    if (result.kind === 'failed') return compileFailure(result);
    if (result.kind !== 'catalog') throw new BrineError('the compile gave no catalog');
    const { catalog, pillar } = result;
    context.files.expect?.(sourcesOf(catalog));
    return use({ catalog, pillar, scope, request, failhard: args.failhard, transforms });
  });
}

export async function execute(run: CompiledRun, outer: MinionContext, conduct: Conduct = {}): Promise<OutlinedReport> {
  const { catalog, request } = run;
  const { dryRun = request.test, onResults: report = outer.job.onResults, amend } = conduct;
  const scopes = new Scopes(request, outer, run.transforms, conduct.aroundRender);
  const onResults = (batch: StateResult[]): void => {
    if (amend) batch.forEach(amend);
    if (!outer.isInStateRun) report(batch, catalog.states.length + scopes.delayedStates);
  };
  // Without an empty batch, a run whose first state is slow would show no progress until that state ends.
  const firstProgress = setTimeout(onResults, FIRST_PROGRESS_MS, []);
  const { plans, secrets } = outer.minion.upstream;
  // Only a master keeps outlines, as it keeps plans.
  const outliner = plans && !outer.isInStateRun ? new Outliner() : undefined;
  const ended = await runCatalog(catalog, {
    ...scopes.open(run.pillar, run.scope),
    states: enabledStates(outer),
    dryRun,
    failhard: run.failhard ?? outer.minion.settings.failhard,
    onAlteration: conduct.onAlteration,
    outliner,
    onResults(batch) {
      clearTimeout(firstProgress);
      onResults(batch);
    },
    fireEvent: (name, data) => outer.minion.upstream.fireStateEvent(outer.job.jid, name, data),
  }).finally(() => clearTimeout(firstProgress));
  return { ...ended, outline: outliner && encode(outliner.finish((name) => secrets.hide(name))) };
}

export function returnOfRun({ results, succeeded, outline }: OutlinedReport, plan?: Uint8Array): Returned {
  const value = new Map(results.map(({ key, fields }) => [key, fields]));
  return new Returned(value, succeeded ? 0 : STATE_FAILED_RETCODE, 'highstate', plan, outline);
}
