import { catalogOf, CycleError, isRequisiteForm } from '@brine/catalog';
import { BrineError, delayedCallsOf, filesOfDelayedCall, isDict, isList, str } from '@brine/core';
import type { Catalog, CatalogState, DeclaredState, Draft, Value } from '@brine/core';
import { hasSlots, prepareTask, refusedArguments, type Task } from '@brine/engine';
import { binderFor, UnknownFunctionError, type Binder, type DeclaredStateFunction } from '@brine/functions';
import { detailOf, type Finding } from '../findings';
import type { Lack } from '../lacks/lack';
import type { Tree } from '../tree';

/** A finding, with what could excuse it. */
export interface Objection extends Finding {
  /**
   * `states`: others that were left out. `data`: other pillar. `rewiring`: that, or any transform. `type`: a transform
   * that consumes this type of state.
   */
  readonly unless?: 'states' | 'rewiring' | 'data' | { readonly type: string };
  readonly lack?: Lack;
}

/** What can be said of a draft by itself, and so holds for every minion that has it. */
export interface Validation {
  /** Undefined if the requisites cannot be resolved. */
  readonly catalog: Catalog | undefined;
  /** The states that could run, in running order. */
  readonly tasks: readonly Task[];
  readonly objections: readonly Objection[];
}

/** Puts states to the tests that a minion would, but goes on after the first that fails. */
export class Validator {
  readonly #done = new WeakMap<Draft, Validation>();
  readonly #binders = new Map<DeclaredStateFunction, Binder<unknown>>();

  constructor(private readonly tree: Pick<Tree, 'declarations' | 'locate' | 'roots'>) {}

  validate(draft: Draft): Validation {
    const validation = this.#done.get(draft) ?? this.#validate(draft);
    this.#done.set(draft, validation);
    return validation;
  }

  #validate(draft: Draft): Validation {
    const objections: Objection[] = [];
    const catalog = this.#link(draft, objections);
    for (const message of catalog?.warnings ?? draft.warnings) objections.push({ level: 'warning', message });
    const tasks = (catalog?.states ?? draft.states.map(withoutRequisites)).flatMap((state) => {
      const object = (objection: Objection) =>
        objections.push({ ...objection, place: this.tree.locate(state.place, 'states', state.saltenv) });
      judgeRequisites(state, object);
      this.#noteDelayed(state, object);
      return this.#prepare(state, object) ?? [];
    });
    return { catalog, tasks, objections };
  }

  #link(draft: Draft, objections: Objection[]): Catalog | undefined {
    try {
      return catalogOf(draft, undefined);
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
      const written = error.place ?? (error instanceof CycleError ? error.members[0]?.place : undefined);
      const place = written && this.tree.locate(written, 'states');
      // More states could only add to a cycle.
      const unless = error instanceof CycleError ? 'rewiring' : 'states';
      objections.push({ level: 'fault', message: error.message, place, detail: detailOf(error), unless });
      return undefined;
    }
  }

  #noteDelayed(state: CatalogState, object: (objection: Objection) => void): void {
    for (const call of delayedCallsOf(state).filter((each) => each !== undefined)) {
      const [{ kind, name }, files] = [call, filesOfDelayedCall(call, state)];
      if (kind === 'sls' && !files.some((file) => this.tree.roots.states.localPath(state.saltenv, file) !== undefined))
        object({ level: 'warning', message: `the delayed sls '${name}' does not exist` });
      const unread = files.map((file) => this.tree.locate({ file, line: 1 }, 'states', state.saltenv).file);
      object({
        level: 'unchecked',
        message: `the delayed ${kind} '${name}' renders only once its caller has run`,
        unread,
      });
    }
  }

  #prepare(state: CatalogState, object: (objection: Objection) => void): Task | undefined {
    const { states, functions } = this.tree.declarations;
    const type = `${state.module}.${state.fun}`;
    const declaration = states.find(type);
    if (!declaration) {
      const { message } = new UnknownFunctionError(type, states.names());
      object({
        level: 'fault',
        message: `the state function ${message}`,
        unless: { type },
        lack: { kind: 'state function', name: type },
      });
      return undefined;
    }
    const refused = refusedArguments(state, declaration);
    for (const name of refused) {
      const message = `${type} does not support Salt's argument '${name}'`;
      object({ level: 'fault', message, unless: { type }, lack: { kind: 'argument', name: `${name} of ${type}` } });
    }
    for (const name of functionsOfGuards(state).filter((fun) => !functions.find(fun))) {
      const { message } = new UnknownFunctionError(name, functions.names());
      object({ level: 'fault', message: `in a guard, ${message}`, lack: { kind: 'execution function', name } });
    }
    if (declaration.advice) object({ level: 'warning', message: declaration.advice });
    try {
      const rest = refused.length > 0 ? { ...state, args: without(state, (key) => refused.includes(str(key))) } : state;
      const task = prepareTask(rest, states, new Set());
      for (const message of task.warnings) object({ level: 'warning', message });
      if (!hasSlots(task.args)) this.bind(task);
      return task;
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
      object({ level: 'fault', message: error.message, unless: 'data' });
      return undefined;
    }
  }

  /** Throws unless the arguments suit the function. */
  bind({ declaration, args }: Pick<Task, 'declaration' | 'args'>): void {
    const bind = this.#binders.get(declaration) ?? binderFor(declaration);
    this.#binders.set(declaration, bind);
    bind([], args);
  }
}

function judgeRequisites(state: CatalogState, object: (objection: Objection) => void): void {
  for (const message of [...(state.unmatched ?? []), ...(state.unheard ?? [])])
    object({ level: 'fault', message: `the ${message}`, unless: 'states' });
  for (const message of state.warnings ?? []) object({ level: 'warning', message, unless: 'states' });
}

function functionsOfGuards({ args }: DeclaredState): string[] {
  const guards = [args.get('onlyif'), args.get('unless')].flatMap((given) => (isList(given) ? given : [given]));
  return guards.flatMap((guard) => (isDict(guard) && guard.has('fun') ? str(guard.get('fun') ?? '') : []));
}

function withoutRequisites(state: DeclaredState): CatalogState {
  return { ...state, args: without(state, isRequisiteForm) };
}

function without({ args }: DeclaredState, isUnwanted: (key: Value) => boolean) {
  return new Map([...args].filter(([key]) => !isUnwanted(key)));
}
