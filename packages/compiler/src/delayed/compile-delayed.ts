import type { TreeSettings } from '@brine/config';
import { BrineError, FINISHED_SLS, finishedSlsSchema, type Dict } from '@brine/core';
import type { FinishedSls, FunctionCaller } from '@brine/core';
import type { TopLevel } from '@brine/render';
import type { Subject } from '../cache/questions';
import type { Inputs } from '../scope';
import { Faults } from '../sls/faults';
import type { SlsFile } from '../sls/sls-file';
import { compiledFrom, inputsOf, throughCache, treeOf, type Compiled, type StateJob } from '../states/compile-states';
import { finish, type Product } from '../states/finish';
import { HighDataReader } from '../states/high-data';
import type { TagOptions } from './blocks';
import { ancestryAfter, type Ancestry, type ScopeRecord, type TemplateRun } from './record';
import { cutFile, DelayedScope, pipelineOf } from './scope';
import { snapshotOf } from './snapshot';

/** Each render of such a chain runs all before it again, so its cost grows with the square of its length. */
const LONGEST_REPLAY = 200;

/** One callback, for the compiler. */
export interface DelayedOrder {
  /** That of the compile that made the call. */
  readonly record: Uint8Array;
  readonly call: number;
  /** How often this job has already rendered what the call names. */
  readonly timesRendered: number;
  readonly prevRet: Dict;
  readonly pillar: Dict;
}

/** A block or file that has been found, and not yet rendered. */
interface Callee extends TagOptions {
  readonly description: string;
  /** Equal for callees that render alike. */
  readonly identity: string;
  readonly render: (scope: DelayedScope, inherited?: TopLevel) => Promise<SlsFile>;
}

export async function compileDelayed(job: StateJob, record: ScopeRecord, order: DelayedOrder): Promise<Compiled> {
  const { toolkit, settings, roots, subject } = job;
  const call = record.calls[order.call];
  const caller = call && record.stage.runs[call.run];
  if (!call || !caller) throw new BrineError('the compile made no such call');
  const callee = call.kind === 'block' ? blockOf(caller, call.name) : await fileOf(job, caller.saltenv, call.name);
  checkLimit(callee, order.timesRendered, settings);

  const scopeOn = (inputs: Inputs) => new DelayedScope(toolkit, settings, roots, inputs);
  if (!callee.isScoped) {
    return throughCache(job, callee.identity, async (inputs) => {
      const scope = scopeOn(inputs);
      return produce(job, scope, await callee.render(scope), inputs.onVolatile);
    });
  }
  // What a scoped render inherits comes from one minion's compile, so no other render could reuse its result.
  const scope = scopeOn(inputsOf(job));
  const { inherited, ancestry } = await inherit(scope, ancestryAfter(record, call.run), subject);
  return compiledFrom(await produce(job, scope, await callee.render(scope, inherited)), subject, job, ancestry);
}

/** Gives the caller's variables, and the shortest way for a further scoped render to come by them. */
async function inherit(scope: DelayedScope, whole: Ancestry, { grains, pillar, opts }: Subject) {
  if (whole.stages.length > LONGEST_REPLAY) {
    throw new BrineError(
      `a macro, module or namespace can be handed down through at most ${LONGEST_REPLAY} scoped renders; ` +
        "for a longer loop, leave out 'scoped' and import inside the block",
    );
  }
  const inherited = await scope.replay(whole);
  const snapshot = snapshotOf(inherited?.variables ?? new Map(), [grains, pillar, opts]);
  return { inherited, ancestry: snapshot ? { snapshot, stages: [] } : whole };
}

async function produce(
  job: StateJob,
  scope: DelayedScope,
  root: SlsFile,
  onAskingHost?: () => void,
): Promise<Product | Faults> {
  const { settings, subject } = job;
  const faults = new Faults();
  const reader = new HighDataReader(scope.tree, faults, {
    ordersAsWritten: settings.state_auto_order,
    render: (source) => scope.renderFile(source),
    findFinished(saltenv, sls) {
      onAskingHost?.();
      return askIfFinished(subject.host, saltenv, sls);
    },
  });
  await reader.addRoot(root, scope.runs[0]?.block === undefined);
  return (faults.isEmpty ? finish(reader.high, job, scope, faults) : undefined) ?? faults;
}

function blockOf(caller: TemplateRun, name: string): Callee {
  const { sls, saltenv, slsPath, blocks } = caller;
  const block = blocks.find((each) => each.name === name);
  if (!block) throw new BrineError(`${slsPath} has no delayed block named '${name}'`);
  return {
    ...block,
    description: `the block '${name}' (${block.path}:${block.line})`,
    identity: JSON.stringify([saltenv, sls, slsPath, pipelineOf(caller), name, blocks]),
    render: (scope, inherited) => scope.renderBlock(block, caller, inherited),
  };
}

async function fileOf(job: StateJob, saltenv: string, sls: string): Promise<Callee> {
  const tree = treeOf(job, inputsOf(job));
  const source = await tree.find(saltenv, sls);
  if (!source) throw await tree.missing(saltenv, sls);
  const cut = cutFile(source);
  return {
    ...cut.options,
    description: source.path,
    identity: JSON.stringify([saltenv, sls, source.path, source.text]),
    render: (scope, inherited) => scope.renderFile(source, cut, inherited),
  };
}

function checkLimit({ description, limit: own }: Callee, timesRendered: number, settings: TreeSettings): void {
  const limit = own ?? settings.repeat_limit ?? settings.delayed_render_limit ?? settings.delayed_repeat_limit;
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
