import { BrineError, describePlace, type Dict, type Place } from '@brine/core';
import { fillSlots, hasSlots, passOver, type Task } from '@brine/engine';
import { bindArguments, Observations, UnknownFunctionError } from '@brine/functions';
import type { Foresight, PlanContext, PureContext } from '@brine/functions';
import { callsOfState, foreseenRefusal, previewFiles, type Content, type FilePreview } from '@brine/modules';
import type { Lack } from '../lacks/lack';
import type { Tree } from '../tree';
import type { Notebook } from './notebook';
import type { Validator } from './validate';

/** A file that a state writes or uses. */
export interface ManagedFile {
  /** Undefined if it could not be rendered. */
  readonly content: Content | undefined;
  readonly source: Content | undefined;
  readonly task: Task;
}

const NOTHING_FORESEEN: Foresight = { isRemoved: () => false, contentsOf: () => undefined, relyOn: () => undefined };

/** The part of a run that needs a minion's own data but not its host: slots, file templates and `module.run`'s calls. */
export class FileRendering {
  readonly files = new Map<string, ManagedFile>();
  readonly lacks: (Lack & { readonly place: Place })[] = [];
  readonly #shared: Omit<PlanContext, 'saltenv' | 'stateId' | 'sls' | 'passOver'>;

  constructor(
    private readonly tree: Tree,
    private readonly validator: Validator,
    private readonly notebook: Notebook,
    scope: PureContext,
  ) {
    const { functions } = tree.declarations;
    const observations = new Observations();
    this.#shared = {
      ...scope,
      ...{ files: tree.snapshot, cacheDir: tree.site.options.scratch, signal: new AbortController().signal },
      ...{ origin: 'state', observations, notes: observations, foresight: NOTHING_FORESEEN },
      ...{ required: () => [], declared: [] },
      functions: { ...scope.functions, declarationOf: (fun) => functions.find(fun) },
    };
  }

  async add(task: Task): Promise<void> {
    const { state, declaration, globals } = task;
    const warnings = new Set<string>();
    const context: PlanContext = {
      ...this.#shared,
      ...{ saltenv: globals.saltenv ?? state.saltenv, stateId: state.id, sls: state.sls },
      passOver: (argument, fate) => passOver({ state, declaration, warnings }, argument, fate),
    };
    try {
      const args = hasSlots(task.args) ? await this.#filled(task, warnings) : task.args;
      const message = foreseenRefusal(declaration, args);
      if (message !== undefined) this.notebook.addDoubtfully({ level: 'fault', message, place: this.#placeOf(task) });
      if (state.module === 'module') this.#judgeCalls(task, args, context);
      for (const preview of await previewFiles(declaration, args, context)) await this.#take(preview, task);
    } catch (error) {
      this.#note(error, task, 'a slot');
    }
    for (const message of warnings) this.notebook.add({ level: 'warning', message, place: this.#placeOf(task) });
  }

  async #filled({ declaration, args }: Task, warnings: Set<string>): Promise<Dict> {
    const filled = await fillSlots(args, this.#shared.functions, warnings);
    this.validator.bind({ declaration, args: filled });
    return filled;
  }

  #judgeCalls(task: Task, args: Dict, context: PlanContext): void {
    const { functions } = this.tree.declarations;
    const place = this.#placeOf(task);
    for (const { fun, args: positional, kwargs } of callsOfState(args, context)) {
      const declared = functions.find(fun);
      try {
        if (declared) bindArguments(declared, positional, kwargs);
        else {
          this.lacks.push({ kind: 'execution function', name: fun, place });
          this.notebook.add({
            level: 'fault',
            message: new UnknownFunctionError(fun, functions.names()).message,
            place,
          });
        }
      } catch (error) {
        if (!(error instanceof BrineError)) throw error;
        this.notebook.addDoubtfully({ level: 'fault', message: error.message, place });
      }
    }
  }

  async #take(preview: FilePreview, task: Task): Promise<void> {
    if (preview.kind === 'missing') {
      this.notebook.add({ level: 'warning', message: preview.message, place: this.#placeOf(task) });
    } else if (preview.kind === 'elsewhere') {
      const message = `the template ${preview.address} is not in the tree`;
      this.notebook.add({ level: 'unchecked', message, place: this.#placeOf(task) });
    } else {
      const content = await preview.make().catch((error: unknown) => void this.#note(error, task, 'a file template'));
      this.files.set(preview.name, { content, source: preview.source, task });
    }
  }

  /** A template that is written in the state itself is in no file of its own. */
  #note(error: unknown, task: Task, what: string): void {
    if (!(error instanceof BrineError)) throw error;
    const [own, { saltenv }] = [this.#placeOf(task), task.state];
    const isInFile = error.place !== undefined && !error.place.file.startsWith('/');
    if (isInFile) error.trail.push(`rendered for ${describePlace({ file: own.file, line: own.line })}`);
    this.notebook.addGap(error, isInFile && error.place ? this.tree.locate(error.place, 'states', saltenv) : own, what);
  }

  #placeOf({ state }: Task): Place {
    return this.tree.locate(state.place, 'states', state.saltenv);
  }
}
