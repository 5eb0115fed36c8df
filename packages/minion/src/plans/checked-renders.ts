import { BrineError, isTruthy, type Secrets } from '@brine/core';
import type { AroundRender, Rendered } from '../functions/state/scopes';
import { catalogDifferences } from './differences';
import { catalogDigests } from './inputs';
import type { Findings, PlanKeys } from './record';
import { renderName } from './rehearsal';

/** The delayed renders of a plan's check, kept so that the run which follows applies those and renders none again. */
export class CheckedRenders {
  readonly differences: string[] = [];
  readonly #kept = new Map<string, Rendered>();

  constructor(
    private readonly reviewed: Findings['renders'],
    private readonly keys: PlanKeys,
    private readonly secrets: Secrets,
  ) {}

  readonly check: AroundRender = async (callback, render) => {
    const reviewed = this.reviewed.get(renderName(callback));
    const rendered = await render();
    const differences = reviewed
      ? catalogDifferences(reviewed, catalogDigests(rendered.catalog, this.keys, this.secrets))
      : [];
    for (const difference of differences) this.differences.push(`in a delayed render, ${difference}`);
    if (differences.length > 0) throw new BrineError('it is not the one that was reviewed');
    this.#kept.set(`${callback.scope} ${renderName(callback)}`, rendered);
    return rendered;
  };

  readonly reuse: AroundRender = async (callback, render) => {
    const checked = this.#kept.get(`${callback.scope} ${renderName(callback)}`);
    if (!checked) return render();
    if (!isTruthy(callback.prevRet.get('changes') ?? null)) return checked;
    throw new BrineError('the plan has it rendered for a caller that changes nothing, and its caller has made changes');
  };
}
