import type { TreeSettings } from '@brine/config';
import {
  BrineError,
  encode,
  equals,
  unwatched,
  type CompileRequest,
  type CompileResult,
  type Value,
} from '@brine/core';
import type { CatalogCache } from '../cache/catalog-cache';
import { fingerprint, type Subject } from '../cache/questions';
import type { Shelf } from '../cache/shelf';
import { Recording } from '../cache/recording';
import type { Scope } from '../delayed/job-scopes';
import { NO_ANCESTRY, recordOf } from '../delayed/record';
import { DelayedScope } from '../delayed/scope';
import type { GrainGuard } from '../grain-guard';
import type { FileRoots } from '../roots/file-roots';
import { openScope, renderOpts, type HostData, type Inputs, type Toolkit } from '../scope';
import { Faults } from '../sls/faults';
import { SlsTree } from '../sls/sls-tree';
import { assignStates } from '../top/state-top';
import type { Assignments } from '../top/top-file';
import { isTransformed } from '../transforms/find';
import { throughMasterStage } from '../transforms/master-stage';
import type { TransformRunner } from '../transforms/runner';
import { finish, stopsAtDraft, type Product } from './finish';
import { HighDataReader } from './high-data';
import { topView } from './views';

export interface StateJob {
  readonly toolkit: Toolkit;
  readonly settings: TreeSettings;
  readonly roots: FileRoots;
  readonly cache: CatalogCache;
  readonly shelf: Shelf | undefined;
  /** Set when someone wants to read the rendered text, which a cached result does not have. */
  readonly mustRender: boolean;
  readonly request: CompileRequest;
  readonly transformRunner: TransformRunner;
  /** With mappings that are the compile's own. */
  readonly subject: Subject;
  readonly guard: GrainGuard;
  /** The subject's grains and pillar as they were before any template ran. */
  readonly originalData: () => HostData;
}

export type Compiled = CompileResult & { readonly scope?: Scope | undefined };

/** Throws a `BrineError` for a fault that ends the compile at once, and returns the others. */
export async function compileStates(job: StateJob): Promise<Compiled> {
  const { request, subject } = job;
  const assignments = await assignmentsOf(job);
  if (request.goal === 'top') return { kind: 'view', value: topView(assignments) };
  const make = (inputs: Inputs) => produce(job, assignments, inputs);
  if (request.source.kind === 'data') return compiledFrom(await make(inputsOf(job)), subject, job);
  return throughCache(job, [request.source.kind, topView(assignments)], make);
}

/** Reuses an earlier result, or has `make` make one. `work` says what it renders, as far as its inputs will not show. */
export async function throughCache(
  job: StateJob,
  work: Value,
  make: (inputs: Inputs) => Promise<Product | Faults>,
): Promise<Compiled> {
  if (job.mustRender) return compiledFrom(await make(inputsOf(job)), job.subject, job);
  const { product, left } = await foundOrMade(job, cacheKey(job, work), make);
  return compiledFrom(product, left, job);
}

async function foundOrMade(job: StateJob, key: string, make: (inputs: Inputs) => Promise<Product | Faults>) {
  const { subject, cache, roots, toolkit } = job;
  const endTurn = await cache.takeTurn(key);
  try {
    const shelved = shelfOf(job)?.take(key);
    if (shelved) cache.add(key, shelved.evidence, shelved.product);
    const cached = await cache.find(
      key,
      subject,
      ({ kind, reach }) => (kind === 'draft') === stopsAtDraft(reach, job),
      roots,
    );
    if (cached) {
      cache.reuses++;
      toolkit.log.debug(`Nothing that an earlier compile read differs for ${subject.id}, so its result is reused`);
      toolkit.secrets.add(cached.secrets ?? []);
      return { product: cached, left: subject };
    }
    const recording = new Recording(subject, roots, endTurn);
    const product = await make(recording.inputs);
    const { found: secrets, hasLeftCiphertext } = toolkit.secrets;
    const evidence = hasLeftCiphertext ? undefined : recording.evidence();
    if (evidence && !(product instanceof Faults) && !product.isPartial) {
      cache.add(key, evidence, { ...product, secrets });
      shelfOf(job)?.put(key, evidence, product);
    }
    return { product, left: recording.data() };
  } finally {
    endTurn();
  }
}

/** A catalog may hold any secret that its compile knew, so a host with one keeps none on disk. */
function shelfOf({ shelf, toolkit: { secrets } }: StateJob): Shelf | undefined {
  if (secrets.hidden.isEmpty && secrets.found.length === 0) return shelf;
  shelf?.clear();
  return undefined;
}

async function produce(job: StateJob, assignments: Assignments, inputs: Inputs): Promise<Product | Faults> {
  const { request, settings } = job;
  const { source, goal } = request;
  const { rehearsal } = job.guard.facts;
  const faults = new Faults(rehearsal?.onFault);
  const scope = new DelayedScope(job.toolkit, settings, job.roots, inputs);
  const reader = new HighDataReader(scope.tree, faults, {
    ordersAsWritten: settings.state_auto_order && source.kind !== 'data',
    render: (file) => scope.renderFile(file),
  });
  if (source.kind === 'data') await reader.addFile(scope.adopt(source.declarations, settings.saltenv ?? 'base'));
  else await reader.addAssigned(assignments);
  if (!faults.isEmpty) return faults;
  if (source.kind === 'top' && goal === 'catalog' && reader.high.declarations.size === 0 && !rehearsal) {
    throw new BrineError(`No states found for this minion: ${describeEmptyTop(assignments, job)}`);
  }
  return finish(reader.high, job, scope, faults) ?? faults;
}

/** Top files are rendered every time, outside the recording: most read the id, which would keep minions from sharing. */
async function assignmentsOf(job: StateJob): Promise<Assignments> {
  const { request, settings, subject } = job;
  const { source } = request;
  if (source.kind === 'data') return new Map();
  if (source.kind === 'sls') return new Map([[settings.saltenv ?? 'base', source.names.map((name) => ({ name }))]]);
  const tree = treeOf(job, inputsOf(job));
  return assignStates(tree, subject, { ...settings, state_top: source.topFile ?? settings.state_top });
}

export function inputsOf({ subject, roots }: StateJob): Inputs {
  return { ...subject, id: () => subject.id, host: () => subject.host, files: roots };
}

export function treeOf({ toolkit, settings, roots }: StateJob, inputs: Inputs): SlsTree {
  return new SlsTree(roots, inputs.files, openScope(toolkit, settings, inputs).templates);
}

/** All that steers a compile without being asked for. */
function cacheKey({ request, settings, roots }: StateJob, work: Value): string {
  const { goal, onlyId = null, exclude = null } = request;
  const { saltenv, state_auto_order } = settings;
  const steering = [saltenv, state_auto_order, renderOpts(settings), roots.environments()];
  return fingerprint([work, goal, onlyId, exclude, ...steering]);
}

function describeEmptyTop(assignments: Assignments, { subject, roots, settings }: StateJob): string {
  const { saltenv } = settings;
  if (assignments.size > 0) return 'its SLS files declare none';
  if (saltenv !== null && !roots.hasEnvironment(saltenv)) return `there is no environment '${saltenv}'`;
  return `there is no top file, or no target in a top file matches '${subject.id}'`;
}

/** `left` is the data as the templates left it, and `ancestry` what a scoped render inherited. */
export async function compiledFrom(
  product: Product | Faults,
  left: HostData,
  job: StateJob,
  ancestry = NO_ANCESTRY,
): Promise<Compiled> {
  if (product instanceof Faults) return { kind: 'failed', stage: 'states', errors: product.messages() };
  if (product.kind === 'view') return { kind: 'view', value: product.value };
  const { delayed } = product;
  const result: CompileResult =
    product.kind === 'catalog'
      ? { kind: 'catalog', catalog: product.catalog, pillar: left.pillar }
      : await transformed(product, { ...left, grains: job.guard.watch(left.grains) }, job);
  if (!delayed) return result;

  const { calls, targets, files, runs } = delayed;
  const { saltenv, pillarenv, test } = job.request;
  const { grains, pillar, prevRet } = job.originalData();
  const changedData = !equals(
    [grains, pillar, prevRet ?? null],
    [unwatched(left.grains), left.pillar, left.prevRet ?? null],
  );
  const stage = { grains, pillar, prevRet, files, runs };
  const record = encode(recordOf({ request: { saltenv, pillarenv, test }, calls, stage, changedData, ancestry }));
  return { ...result, scope: { targets, record } };
}

function transformed({ draft, reach }: Extract<Product, { kind: 'draft' }>, data: HostData, job: StateJob) {
  const { toolkit, settings, roots, request, transformRunner: runner } = job;
  const keepsDraft = job.guard.facts.rehearsal !== undefined;
  if (keepsDraft && !isTransformed(reach, roots))
    return { kind: 'draft', draft, folders: [], pillar: data.pillar } as const;
  const { functions } = openScope(toolkit, settings, { ...inputsOf(job), grains: data.grains, pillar: data.pillar });
  return throughMasterStage(draft, reach?.environments ?? [], {
    roots,
    runner,
    request,
    data,
    slowGrains: job.guard.slow,
    functions,
    keepsDraft,
  });
}
