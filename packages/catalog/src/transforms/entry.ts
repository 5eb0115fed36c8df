import type { Dict, DraftState, Touches } from '@brine/core';
import type { Fields, Forms } from './forms';
import type { TransformState } from './interface';

const NONE: readonly Entry[] = [];

type Editable = { -readonly [Field in keyof DraftState]: DraftState[Field] };

/** One state while a stage of transforms works on its catalog. */
export class Entry {
  /** A state that is removed stays until the stage ends, so that every consumer of its type sees it. */
  removedBy: string | undefined;
  /** The states that replace it, and those that it replaces. */
  heirs = NONE;
  forebears = NONE;
  #view: TransformState | undefined;
  #own: Editable | undefined;

  constructor(
    readonly key: string,
    readonly type: string,
    private readonly original: DraftState,
  ) {}

  get state(): DraftState {
    return this.#own ?? this.original;
  }

  /** The state as a transform sees it. */
  view(forms: Forms): TransformState {
    return (this.#view ??= this.#viewWith(forms.fieldsOf(this.state.args), forms));
  }

  /** The state to change in place: a copy, since the original may be in the catalog cache. */
  edit(): Editable {
    this.#view = undefined;
    if (this.#own) return this.#own;
    // Naming each field is several times quicker than a spread, which matters for a change to every state.
    const { id, module, fun, name, sls, saltenv, args, place, isInherited, touchedBy, order, includedFrom, formerIds } =
      this.original;
    return (this.#own = {
      id,
      module,
      fun,
      name,
      sls,
      saltenv,
      args: copyOf(args),
      place,
      isInherited,
      touchedBy,
      order,
      includedFrom,
      formerIds,
    });
  }

  /** Whoever has its new arguments at hand as `fields` saves converting them again. */
  show(fields: Record<string, unknown>, forms: Forms): void {
    this.#view = this.#viewWith(fields, forms);
  }

  /** What stands for it when the stage ends: itself, or what has replaced it. */
  successors(): Entry[] {
    return this.removedBy === undefined ? [this] : this.heirs.flatMap((heir) => heir.successors());
  }

  #viewWith(fields: Record<string, unknown>, forms: Forms): TransformState {
    const { id, module, name, sls } = this.state;
    if (module === 'file' || module === 'concat') {
      if (fields.mode !== undefined) fields.mode = modeText(fields.mode);
      if (fields.dir_mode !== undefined) fields.dir_mode = modeText(fields.dir_mode);
      if (fields.file_mode !== undefined) fields.file_mode = modeText(fields.file_mode);
    }
    const args: Fields = Object.freeze(fields);
    return Object.freeze({ key: this.key, id, fun: this.type, name: forms.frozen(name), sls, args });
  }
}

/** Twice as quick as `new Map(args)`, which makes a pair for each entry. */
function copyOf(args: Dict): Dict {
  const copy: Dict = new Map();
  args.forEach((value, key) => copy.set(key, value));
  return copy;
}

/** `644`, `'644'` and `'0o644'` are one mode. What is no mode, such as `keep`, stays as it is. */
function modeText(mode: unknown): unknown {
  if (typeof mode === 'string' ? /^[0-7]{4}$/.test(mode) : typeof mode !== 'number') return mode;
  return /^["']?(?:0o|0*)([0-7]{1,4})["']?$/.exec(String(mode))?.[1]?.padStart(4, '0') ?? mode;
}

/** Extends the records of who touched a state. States with one history share one record. */
export class Histories {
  readonly #extended = new Map<Touches | undefined, Map<string, Touches>>();

  constructor(private readonly transform: string) {}

  after(earlier: Touches | undefined, names: readonly string[]): Touches {
    const label = names.length === 1 ? (names[0] ?? '') : names.join();
    let known = this.#extended.get(earlier);
    if (!known) this.#extended.set(earlier, (known = new Map<string, Touches>()));
    let touches = known.get(label);
    if (!touches) known.set(label, (touches = new Map(earlier).set(this.transform, names)));
    return touches;
  }
}
