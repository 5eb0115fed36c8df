import { dirname, resolve } from 'node:path';
import type { Alteration, ChangePlan, NeedsPlan, Plan, Resource } from '@brine/functions';
import { AlteredPaths } from './altered-paths';
import { unchanged, withRemark, type Ending } from './ending';

export type Prediction = NeedsPlan['pending'];
export type Unapplied = Omit<ChangePlan, 'apply'> | NeedsPlan;

/** What the pending states of a dry run would have done to the host by now. */
export class Forecast {
  readonly paths = new AlteredPaths();
  readonly #created = new Set<string>();
  #hasUnknownEffects = false;

  constructor(private readonly onAlteration?: (alteration: Alteration) => void) {}

  predict(plan: Unapplied): Ending {
    if (plan.kind === 'change') return plan.isUncounted ? unchanged(true, plan.comment) : this.#note(plan);
    const absent = plan.missing.filter((resource) => !this.#isComing(resource));
    if (absent.length === 0 && plan.pending.changes.size === 0) return unchanged(true, plan.pending.comment);
    if (absent.length === 0) return this.#note(plan.pending);
    if (!absent.every((resource) => this.#mayCome(resource))) return unchanged(false, plan.comment);
    const ending = this.#note({ ...plan.pending, expected: plan.pending.expected === false ? false : null });
    const needed = absent.map(({ kind, name }) => `the ${kind} ${name}`).join(' and ');
    return withRemark(ending, `This needs ${needed}, which an earlier state may create`);
  }

  /** As `predict`, for a plan that went by paths which the host does not yet show as they will be. */
  doubt(plan: Plan, misread: readonly string[]): Ending {
    const isDue = plan.kind === 'change' || plan.kind === 'needs';
    const seen = isDue ? this.predict(plan) : pending({ comment: plan.comment, changes: new Map() });
    if (!seen.isPending && !seen.succeeds) return seen;
    const { alters = [] } = plan.kind === 'change' ? plan : plan.kind === 'needs' ? plan.pending : {};
    const written = alters.filter(({ becomes }) => becomes !== 'absent').map(({ path }) => path);
    for (const path of [...misread, ...written]) this.paths.alter({ path, becomes: 'unknown' });
    const remark = `That goes by ${misread[0] ?? ''} as it is now, but an earlier state would change it`;
    return withRemark({ ...seen, isPending: true, succeeds: seen.succeeds === false ? false : null }, remark);
  }

  /** Something will run of which nothing is known. */
  expectAnything(): void {
    this.#hasUnknownEffects = true;
  }

  #isComing(resource: Resource): boolean {
    const { broughtBy = [] } = resource;
    if (isPath(resource) && this.paths.isRemoved(resolve(resource.name))) return false;
    return this.#created.has(keyOf(resource)) || broughtBy.some((name) => this.#isComing({ kind: 'file', name }));
  }

  #mayCome({ mayComeFrom: name }: Resource): boolean {
    return this.#hasUnknownEffects || (name !== undefined && this.#created.has(keyOf({ kind: 'directory', name })));
  }

  #note(prediction: Prediction): Ending {
    if (prediction.hasUnknownEffects) this.#hasUnknownEffects = true;
    if (prediction.expected === false) return pending(prediction);
    for (const alteration of prediction.alters ?? []) {
      this.paths.alter(alteration);
      this.onAlteration?.(alteration);
    }
    for (const resource of prediction.creates ?? []) {
      if (isPath(resource)) this.paths.create(resolve(resource.name));
      this.#create(resource);
    }
    return pending(prediction);
  }

  #create(resource: Resource): void {
    const key = keyOf(resource);
    if (this.#created.has(key)) return;
    this.#created.add(key);
    if (!isPath(resource)) return;
    this.#create({ kind: 'path', name: resource.name });
    this.#create({ kind: 'directory', name: dirname(resource.name) });
  }
}

export function pending({ expected = true, comment, changes }: Prediction): Ending {
  return { succeeds: expected, comment, changes, isPending: true };
}

function isPath({ kind }: Resource): boolean {
  return kind === 'file' || kind === 'directory' || kind === 'path';
}

function keyOf(resource: Resource): string {
  return `${resource.kind}:${isPath(resource) ? resolve(resource.name) : resource.name}`;
}
