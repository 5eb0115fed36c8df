import { dict, merged, type CompileGoal, type CompileRequest, type CompileResult, type Dict } from '@brine/core';
import { Returned } from '@brine/functions';
import { completeContext, type MinionContext } from '../../context';
import type { Compiled } from '../../upstream/upstream';
import type { CompileArguments, Subject } from './arguments';
import type { RunTransforms } from './transforms';

const RETCODES = { states: 1, pillar: 5 };

export function requestFor(
  subject: Subject,
  goal: CompileGoal,
  args: CompileArguments,
  context: MinionContext,
): CompileRequest {
  const { exclude, saltenv, pillarenv, pillar: pillarOverride } = args;
  // A run inside a dry run, started by a template or a guard, must not act either.
  const isInDryRun = context.isInStateRun && (context.isCheckingPlan ?? context.opts.get('test') === true);
  const test = isInDryRun || (args.test ?? (!context.isInStateRun && context.minion.settings.test));
  return { ...subject, goal, exclude, saltenv, pillarenv, pillarOverride, test };
}

/** The context of a run's host calls and states, whose `opts` show what the run was asked for. */
export function contextForRun(
  context: MinionContext,
  request: CompileRequest,
  pillar: Dict,
  origin: MinionContext['origin'],
): MinionContext {
  const { test, saltenv, pillarenv } = request;
  const opts = new Map(context.opts).set('test', test);
  if (saltenv !== undefined) opts.set('saltenv', saltenv);
  if (pillarenv !== undefined) opts.set('pillarenv', pillarenv);
  return completeContext({ ...context, opts, pillar, origin, saltenv: saltenv ?? context.saltenv, isInStateRun: true });
}

/** What it gives has been through the transforms of both stages. */
export async function compile(
  request: CompileRequest,
  context: MinionContext,
  transforms: RunTransforms,
): Promise<Compiled> {
  const { minion, toolbox, job } = context;
  const hostFor = (pillar: Dict) => contextForRun(context, request, pillar, 'template').functions;
  const compiled = await minion.upstream.compile({
    job,
    facts: minion.facts,
    request,
    hostFunctions: toolbox.functions.names(),
    hostFor: (compiled) => hostFor(merged(compiled, request.pillarOverride ?? dict())),
    transforms: transforms.runner,
    prepareTransforms: transforms.prepare,
  });
  if (compiled.pillar) minion.pillar = compiled.pillar;
  return { ...compiled, result: await transforms.finish(compiled.result, request, hostFor) };
}

export function compileFailure({ stage, errors }: Extract<CompileResult, { kind: 'failed' }>): Returned {
  return refusal(errors, RETCODES[stage]);
}

/** Salt's form for a run that never began: a list of messages in place of the results. */
export function refusal(messages: readonly string[], retcode = 1): Returned {
  return new Returned([...messages], retcode, 'highstate');
}
