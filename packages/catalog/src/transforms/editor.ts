import { BrineError, describeError, MADE, numericValue, str } from '@brine/core';
import type { DeclaredState, Dict, DraftState, Touches } from '@brine/core';
import { describeState } from '../messages';
import { isRequisiteForm } from '../written';
import { checkArguments } from './check';
import type { Addition, Edits, Keyed } from './edits';
import { Histories, type Entry } from './entry';
import { isFields, type Fields } from './forms';
import { withRequisitesOf } from './requisite-lists';
import { covers, type Step } from './step';
import type { Workbench } from './workbench';
import { namesRequisite } from './write-out';

/** Carries out one transform's edits. What it throws completes "the transform 'NAME' ...". */
export class Editor {
  readonly #histories: Histories;
  readonly #consumed: ReadonlySet<string>;
  readonly #permitted = new Set<string>();
  #mayNameOthers = false;
  #lastOrder: number | undefined;

  constructor(
    private readonly step: Step,
    private readonly bench: Workbench,
  ) {
    this.#histories = new Histories(step.name);
    this.#consumed = bench.typesUnder(step.consumes);
  }

  apply({ add, update, remove }: Edits): void {
    for (const given of update) this.#update(this.#handed(given), given);
    for (const given of remove) this.#handed(given).removedBy ??= this.step.name;
    for (const given of add) this.#add(given);
    if (this.#mayNameOthers || add.length > 0) this.bench.writeOut();
  }

  #handed({ key }: Keyed): Entry {
    const entry = this.bench.find(key);
    if (entry && !entry.state.isInherited && this.#consumed.has(entry.type)) return entry;
    throw new BrineError(`edited a state that it was not handed: ${entry ? describeState(entry.state) : `'${key}'`}`);
  }

  #update(entry: Entry, given: Keyed): void {
    const { forms } = this.bench;
    const { state } = entry;
    const view = entry.view(forms);
    this.#checkEmits('updated', entry.type, state);
    try {
      if (!isFields(given.args)) throw new BrineError('args must be an object');
      if (isOtherText(given.id, view.id) || isOtherText(given.fun, view.fun) || isOtherText(given.name, view.name)) {
        throw new BrineError('only args can be updated; for another id, fun or name, add a state that replaces it');
      }
      const edited = entry.edit();
      const fields = { ...given.args };
      const changed = this.#merge(edited.args, view.args, fields);
      entry.show(fields, forms);
      if (changed.length === 0) return;
      edited.touchedBy = this.#histories.after(edited.touchedBy, changed);
      if (changed.includes('order')) edited.order = this.#orderOf(edited.args, edited.order);
      checkArguments(edited, changed, this.bench);
      this.#mayNameOthers ||= namesRequisite(changed);
    } catch (error) {
      throw badState('updated', state, error);
    }
  }

  /** Makes `args`, which was shown as `shown`, say what `fields` say. It gives the names that differ. */
  #merge(args: Dict, shown: Fields, fields: Record<string, unknown>): string[] {
    const { forms } = this.bench;
    const changed: string[] = [];
    for (const key of args.keys()) {
      const name = typeof key === 'string' ? key : str(key);
      if (fields[name] === undefined && args.delete(key)) changed.push(name);
    }
    for (const name of Object.keys(fields)) {
      const given = fields[name];
      if (given === undefined) Reflect.deleteProperty(fields, name);
      else if (given !== shown[name]) {
        const original = args.get(name);
        const value = forms.restored(given, original);
        fields[name] = forms.frozen(value);
        if (value === original) continue;
        args.set(name, value);
        changed.push(name);
      }
    }
    return changed;
  }

  #add({ id, fun: type, name, args: fields = {}, replaces = [] }: Addition): void {
    const replaced = [...new Set(replaces.map((given) => this.#handed(given)))];
    const olds = replaced.map(({ state }) => state);
    const [first] = olds;
    const [module = '', fun = ''] = type.split('.');
    const bare: DraftState = { ...(first ?? this.#origin()), id, module, fun, name: id, args: new Map() };
    this.#checkEmits('added', type, bare);
    try {
      const { forms } = this.bench;
      const own: Dict = new Map();
      for (const [key, given] of Object.entries(fields)) {
        if (given !== undefined) own.set(key, forms.restored(given, first?.args.get(key)));
      }
      const names = Array.from(own.keys(), str);
      const state: DraftState = {
        ...bare,
        name: forms.restored(name ?? id, first?.name),
        args: own,
        order: own.get('order') === first?.args.get('order') ? bare.order : this.#orderOf(own, bare.order),
        formerIds: first && [...new Set(olds.flatMap((old) => [old.id, ...(old.formerIds ?? [])]))],
        touchedBy: this.#histories.after(inheritedTouches(olds), [MADE, ...names]),
      };
      checkArguments(state, names, this.bench);
      const theirs = olds.map(({ args }) => args);
      this.bench.add({ ...state, args: withRequisitesOf(own, theirs) }, replaced);
    } catch (error) {
      throw badState('added', bare, error);
    }
    for (const entry of replaced) entry.removedBy ??= this.step.name;
  }

  /** A state that replaces none is the transform's own, and goes last. */
  #origin(): Pick<DraftState, 'sls' | 'saltenv' | 'place' | 'order'> {
    const { name, file } = this.step;
    const saltenv = this.bench.draft.states[0]?.saltenv ?? 'base';
    return { sls: `_transforms.${name}`, saltenv, place: { file, line: 1 }, order: this.#last() };
  }

  #last(): number {
    return (this.#lastOrder ??= this.bench.entries.reduce((last, { state }) => Math.max(last, state.order), 0));
  }

  /** Where an `order` that the transform has set puts a state. */
  #orderOf(args: Dict, otherwise: number): number {
    const order = args.get('order') ?? null;
    if (order === 'first') return 0;
    const number = order === 'last' ? 0 : Number(numericValue(order));
    if (Number.isNaN(number)) return otherwise;
    return order === 'last' || number < 0 ? this.#last() + 2 ** number : number;
  }

  #checkEmits(verb: string, type: string, state: DeclaredState): void {
    if (this.#permitted.has(type)) return;
    if (covers(this.step.emits, type)) this.#permitted.add(type);
    else throw new BrineError(`${verb} ${describeState(state)}, but its emits do not list ${type}`);
  }
}

function isOtherText(given: unknown, shown: unknown): boolean {
  return typeof given === 'string' && given !== shown;
}

function badState(verb: string, state: DeclaredState, error: unknown): BrineError {
  const fault = error instanceof BrineError ? error.message : describeError(error);
  return new BrineError(`${verb} ${describeState(state)} wrongly: ${fault}`);
}

/** Of all that earlier transforms did to the replaced states, only their requisites live on as they were. */
function inheritedTouches(olds: readonly DeclaredState[]): Touches | undefined {
  const touches = new Map<string, string[]>();
  for (const [transform, names] of olds.flatMap(({ touchedBy }) => [...(touchedBy ?? [])])) {
    touches.set(transform, [...new Set([...(touches.get(transform) ?? []), ...names.filter(isRequisiteForm)])]);
  }
  return touches.size > 0 ? touches : undefined;
}
