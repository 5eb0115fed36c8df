import type { TreeSettings } from '@brine/config';
import { BrineError, type CompileRequest, type CompileResult, type Dict } from '@brine/core';
import type { CatalogCache } from '../cache/catalog-cache';
import { fingerprint, type Subject } from '../cache/questions';
import { Recording } from '../cache/recording';
import type { FileRoots } from '../roots/file-roots';
import { openScope, renderOpts, type Inputs, type Toolkit } from '../scope';
import { Faults } from '../sls/faults';
import { SlsFile } from '../sls/sls-file';
import { SlsTree } from '../sls/sls-tree';
import { assignStates } from '../top/state-top';
import type { Assignments } from '../top/top-file';
import { finish, type Product } from './finish';
import { HighDataReader } from './high-data';
import { topView } from './views';

export interface StateJob {
  readonly toolkit: Toolkit;
  readonly settings: TreeSettings;
  readonly roots: FileRoots;
  readonly cache: CatalogCache;
  readonly request: CompileRequest;
  /** With mappings that are the compile's own. */
  readonly subject: Subject;
}

/** Throws a `BrineError` for a fault that ends the compile at once, and returns the others. */
export async function compileStates(job: StateJob): Promise<CompileResult> {
  const { request, settings, subject, cache } = job;
  const { source, goal } = request;
  const assignments = await assignmentsOf(job);
  if (goal === 'top') return { kind: 'view', value: topView(assignments) };

  const key = source.kind === 'data' ? undefined : cacheKey(job, assignments);
  const cached = key === undefined ? undefined : await cache.find(key, subject);
  if (cached) {
    job.toolkit.log.debug(`Nothing that an earlier compile read differs for ${subject.id}, so its result is reused`);
    return resultOf(cached, subject.pillar);
  }

  const recording = new Recording(subject, job.roots);
  const faults = new Faults();
  const ordersAsWritten = settings.state_auto_order && source.kind !== 'data';
  const reader = new HighDataReader(treeOf(job, recording.inputs), faults, ordersAsWritten);
  if (source.kind === 'data') await reader.addFile(givenData(source.declarations, settings));
  else await reader.addAssigned(assignments);
  if (faults.isEmpty && source.kind === 'top' && goal === 'catalog' && reader.high.declarations.size === 0) {
    throw new BrineError(`No states found for this minion: ${describeEmptyTop(assignments, subject.id)}`);
  }
  const product = faults.isEmpty ? finish(reader.high, request, faults) : undefined;
  if (!product) return { kind: 'failed', stage: 'states', errors: faults.messages() };

  const evidence = recording.evidence();
  if (key !== undefined && evidence) cache.add(key, evidence, product);
  return resultOf(product, recording.pillar());
}

/** Top files are rendered every time, outside the recording: most read the id, which would keep minions from sharing. */
async function assignmentsOf(job: StateJob): Promise<Assignments> {
  const { request, settings, subject, roots } = job;
  const { source } = request;
  if (source.kind === 'data') return new Map();
  if (source.kind === 'sls') return new Map([[settings.saltenv ?? 'base', source.names.map((name) => ({ name }))]]);
  const tree = treeOf(job, { ...subject, id: () => subject.id, host: () => subject.host, files: roots });
  return assignStates(tree, subject, { ...settings, state_top: source.topFile ?? settings.state_top });
}

function treeOf({ toolkit, settings, roots }: StateJob, inputs: Inputs): SlsTree {
  return new SlsTree(roots, inputs.files, openScope(toolkit, settings, inputs).templates);
}

/** All that steers a compile without being asked for. */
function cacheKey({ request, settings }: StateJob, assignments: Assignments): string {
  const { source, goal, onlyId = null, exclude = null } = request;
  const { saltenv, state_auto_order } = settings;
  const steering = [saltenv, state_auto_order, renderOpts(settings)];
  return fingerprint([source.kind, topView(assignments), goal, onlyId, exclude, ...steering]);
}

function givenData(declarations: Dict, { saltenv }: TreeSettings): SlsFile {
  const source = { sls: '', saltenv: saltenv ?? 'base', path: '<state data>', text: '' };
  return new SlsFile(source, { value: declarations, placeOf: () => undefined });
}

function describeEmptyTop(assignments: Assignments, id: string): string {
  return assignments.size === 0 ? `no target in a top file matches '${id}'` : 'its SLS files declare none';
}

function resultOf(product: Product, pillar: Dict): CompileResult {
  return product.kind === 'catalog' ? { ...product, pillar } : product;
}
