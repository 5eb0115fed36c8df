import { dirname, resolve } from 'node:path';
import type { ChangePlan, NeedsPlan, Resource } from '@brine/functions';
import { unchanged, withRemark, type Ending } from './ending';

export type Prediction = NeedsPlan['pending'];
export type Unapplied = Omit<ChangePlan, 'apply'> | NeedsPlan;

/** What the pending states of a dry run would have done to the host by now. */
export class Forecast {
  readonly #created = new Set<string>();
  #hasUnknownEffects = false;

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

  /** Something will run of which nothing is known. */
  expectAnything(): void {
    this.#hasUnknownEffects = true;
  }

  #isComing(resource: Resource): boolean {
    const { broughtBy = [] } = resource;
    return this.#created.has(keyOf(resource)) || broughtBy.some((name) => this.#isComing({ kind: 'file', name }));
  }

  #mayCome({ mayComeFrom: name }: Resource): boolean {
    return this.#hasUnknownEffects || (name !== undefined && this.#created.has(keyOf({ kind: 'directory', name })));
  }

  #note(prediction: Prediction): Ending {
    if (prediction.hasUnknownEffects) this.#hasUnknownEffects = true;
    if (prediction.expected !== false) for (const resource of prediction.creates ?? []) this.#create(resource);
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
