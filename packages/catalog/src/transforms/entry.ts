import { str, type DeclaredState, type DraftState, type Touches, type Value } from '@brine/core';
import type { Fields, Forms } from './forms';
import type { TransformState } from './interface';

const MODE_ARGUMENTS = ['mode', 'dir_mode', 'file_mode'];

/** One state while a stage of transforms works on its catalog. */
export class Entry {
  readonly type: string;
  /** A state that is removed stays until the stage ends, so that every consumer of its type sees it. */
  removedBy: string | undefined;
  /** The states that replace it, and those that it replaces. */
  heirs: readonly Entry[] = [];
  forebears: readonly Entry[] = [];
  #view: TransformState | undefined;

  constructor(
    readonly key: string,
    public state: DraftState,
  ) {
    this.type = `${state.module}.${state.fun}`;
  }

  /** The state as a transform sees it. */
  view(forms: Forms): TransformState {
    return (this.#view ??= this.#viewWith(forms.fieldsOf(this.state.args), forms));
  }

  /** Whoever has the new arguments at hand as `fields` saves converting them again. */
  change(state: DraftState, shown?: { fields: Record<string, unknown>; forms: Forms }): void {
    this.state = state;
    this.#view = shown && this.#viewWith(shown.fields, shown.forms);
  }

  /** What stands for it when the stage ends: itself, or what has replaced it. */
  successors(): Entry[] {
    return this.removedBy === undefined ? [this] : this.heirs.flatMap((heir) => heir.successors());
  }

  #viewWith(fields: Record<string, unknown>, forms: Forms): TransformState {
    const { id, module, name, sls } = this.state;
    if (module === 'file' || module === 'concat') {
      for (const key of MODE_ARGUMENTS) if (fields[key] !== undefined) fields[key] = modeText(fields[key]);
    }
    const args: Fields = Object.freeze(fields);
    return Object.freeze({ key: this.key, id, fun: this.type, name: forms.frozen(name), sls, args });
  }
}

/** `644`, `'644'` and `'0o644'` are one mode. What is no mode, such as `keep`, stays as it is. */
function modeText(mode: unknown): unknown {
  if (typeof mode !== 'string' && typeof mode !== 'number') return mode;
  return /^["']?(?:0o|0*)([0-7]{1,4})["']?$/.exec(String(mode))?.[1]?.padStart(4, '0') ?? mode;
}

/** Salt's key for a state. */
export function tagOf({ module, id, name, fun }: DeclaredState): string {
  return `${module}_|-${id}_|-${str(name)}_|-${fun}`;
}

/** Extends the records of who touched a state. States with one history share one record. */
export class Histories {
  readonly #extended = new Map<Touches | undefined, Map<string, Touches>>();

  constructor(private readonly transform: string) {}

  after(earlier: Touches | undefined, changed: readonly Value[]): Touches {
    const names = changed.map(str);
    const label = names.join();
    let known = this.#extended.get(earlier);
    if (!known) this.#extended.set(earlier, (known = new Map<string, Touches>()));
    let touches = known.get(label);
    if (!touches) known.set(label, (touches = new Map(earlier).set(this.transform, names)));
    return touches;
  }
}
