import type { TreeSettings } from '@brine/config';
import { BrineError, deepCopy, FINISHED_SLS, finishedSlsSchema, type Dict } from '@brine/core';
import type { FinishedSls, FunctionCaller } from '@brine/core';
import { Faults } from '../sls/faults';
import type { SlsFile } from '../sls/sls-file';
import { compiledFrom, inputsOf, type Compiled, type StateJob } from '../states/compile-states';
import { finish } from '../states/finish';
import { HighDataReader } from '../states/high-data';
import type { TagOptions } from './blocks';
import { stagesUpTo, type ScopeRecord, type Stage } from './record';
import { DelayedScope, type Occasion } from './scope';

/** One callback, for the compiler. */
export interface DelayedOrder {
  /** That of the compile that made the call. */
  readonly record: Uint8Array;
  readonly call: number;
  /** How often this job has already rendered what the call names. */
  readonly timesRendered: number;
  readonly prevRet: Dict;
  readonly grains: Dict;
  readonly pillar: Dict;
}

/** A block or file that has been found, and not yet rendered. */
interface Callee extends TagOptions {
  readonly description: string;
  readonly render: (occasion: Occasion) => Promise<SlsFile>;
}

/** It is never cached, since `prev_ret` holds times and pids, and so is never the same twice. */
export async function compileDelayed(job: StateJob, record: ScopeRecord, order: DelayedOrder): Promise<Compiled> {
  const { toolkit, settings, roots, request, subject } = job;
  const scope = new DelayedScope(toolkit, settings, roots, inputsOf(job));
  const { callee, callerRun } = await findCallee(scope, record, order.call);
  checkLimit(callee, order.timesRendered, settings);
  const earlier: Stage[] = callee.isScoped ? stagesUpTo(record, callerRun) : [];
  const file = await callee.render({ prevRet: deepCopy(order.prevRet), inherited: await scope.replay(earlier) });

  const faults = new Faults();
  const reader = new HighDataReader(scope.tree, faults, {
    ordersAsWritten: settings.state_auto_order,
    render: (source) => scope.renderFile(source),
    findFinished: (saltenv, sls) => askIfFinished(subject.host, saltenv, sls),
  });
  await reader.addRoot(file, scope.runs[0]?.block === undefined);
  const product = faults.isEmpty ? finish(reader.high, request, scope, faults) : undefined;
  return compiledFrom(product ?? faults, subject, job, earlier);
}

async function findCallee(scope: DelayedScope, { calls, stage }: ScopeRecord, number: number) {
  const call = calls[number];
  const caller = call && stage.runs[call.run];
  if (!call || !caller) throw new BrineError('the compile made no such call');
  const { kind, name, run: callerRun } = call;

  const block = kind === 'block' ? caller.blocks.find((each) => each.name === name) : undefined;
  if (block) {
    const description = `the block '${name}' (${block.path}:${block.line})`;
    const callee: Callee = { ...block, description, render: (occasion) => scope.renderBlock(block, caller, occasion) };
    return { callee, callerRun };
  }
  const source = await scope.tree.find(caller.saltenv, name);
  if (!source) throw await scope.tree.missing(caller.saltenv, name);
  const cut = scope.cut(source);
  const callee: Callee = {
    ...cut.options,
    description: source.path,
    render: (occasion) => scope.renderFile(source, cut, occasion),
  };
  return { callee, callerRun };
}

function checkLimit({ description, limit: own }: Callee, timesRendered: number, settings: TreeSettings): void {
  const limit = own ?? settings.delayed_repeat_limit ?? settings.delayed_render_limit ?? settings.repeat_limit ?? 1;
  if (limit === 'None' || timesRendered < limit) return;
  const times = limit === 1 ? 'once' : `${limit} times`;
  throw new BrineError(
    `${description} may be rendered ${times} in a job; delayed_repeat_limit=N on its tag allows more`,
  );
}

async function askIfFinished(host: FunctionCaller, saltenv: string, sls: string): Promise<FinishedSls | undefined> {
  return finishedSlsSchema.safeParse(await host.call({ fun: FINISHED_SLS, args: [saltenv, sls], kwargs: new Map() }))
    .data;
}
