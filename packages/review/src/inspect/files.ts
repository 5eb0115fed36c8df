import { BrineError, describePlace, type Dict, type Place } from '@brine/core';
import { fillSlots, hasSlots, passOver, type Task } from '@brine/engine';
import { bindArguments, Observations, UnknownFunctionError } from '@brine/functions';
import type { Foresight, PlanContext, PureContext } from '@brine/functions';
import { callsOfState, foreseenRefusal, previewFiles, type Content, type FilePreview } from '@brine/modules';
import type { Lack } from '../lacks/lack';
import type { Tree } from '../tree';
import type { Notebook } from './notebook';
import type { Validator } from './validate';

type KnownFile = Extract<FilePreview, { kind: 'known' }>;

/** A file that a state writes or uses. */
export interface ManagedFile {
  readonly name: string;
  /** Undefined if it could not be rendered. */
  readonly content: Content | undefined;
  readonly source: KnownFile['source'];
  readonly task: Task;
}

/** What the minions of one tree have in common. */
export interface SharedWork {
  readonly validator: Validator;
  /** For the states that render nothing, and so come to the same on each minion that has them. */
  readonly plainFiles: WeakMap<Task, readonly ManagedFile[]>;
}

const NOTHING_FORESEEN: Foresight = { isRemoved: () => false, contentsOf: () => undefined, relyOn: () => undefined };

/** The part of a run that needs a minion's own data but not its host: slots, file templates and `module.run`'s calls. */
export class FileRendering {
  readonly files: ManagedFile[] = [];
  readonly sourceless = new Set<string>();
  readonly lacks: (Lack & { readonly place: Place })[] = [];
  readonly #observations = new Observations();
  readonly #signal = new AbortController().signal;
  readonly #functions: PlanContext['functions'];

  constructor(
    private readonly tree: Tree,
    private readonly shared: SharedWork,
    private readonly notebook: Notebook,
    private readonly scope: PureContext,
  ) {
    this.#functions = { ...scope.functions, declarationOf: (fun) => tree.declarations.functions.find(fun) };
  }

  async addAll(tasks: readonly Task[]): Promise<void> {
    for (const task of tasks) {
      const files = this.shared.plainFiles.get(task) ?? (await this.#filesOf(task));
      for (const file of files) this.files.push(file);
    }
  }

  async #filesOf(task: Task): Promise<ManagedFile[]> {
    const { state, declaration } = task;
    const [warnings, noted, hasOwnArguments] = [new Set<string>(), this.notebook.findings.length, hasSlots(task.args)];
    const context = this.#contextFor(task, warnings);
    const files: ManagedFile[] = [];
    try {
      const args = hasOwnArguments ? await this.#filled(task, warnings) : task.args;
      const message = foreseenRefusal(declaration, args);
      if (message !== undefined) this.notebook.addDoubtfully({ level: 'fault', message, place: this.#placeOf(task) });
      if (state.module === 'module') this.#judgeCalls(task, args, context);
      for (const preview of await previewFiles(declaration, args, context)) {
        if (preview.kind === 'known') files.push(await this.#made(preview, task));
        else this.#noteUnknown(preview, task);
      }
    } catch (error) {
      this.#note(error, task, 'a slot');
    }
    for (const message of warnings) this.notebook.add({ level: 'warning', message, place: this.#placeOf(task) });
    // What `file.accumulated` gathers is for one run alone.
    const isPlain =
      !hasOwnArguments && state.fun !== 'accumulated' && files.every(({ content, source }) => content === source);
    if (isPlain && this.notebook.findings.length === noted) this.shared.plainFiles.set(task, files);
    return files;
  }

  /** Each field is named, since a spread here would cost more than most templates do. */
  #contextFor({ state, declaration, globals }: Task, warnings: Set<string>): PlanContext {
    const { id, grains, pillar, opts, templates, log } = this.scope;
    return {
      id,
      grains,
      pillar,
      opts,
      templates,
      log,
      functions: this.#functions,
      files: this.tree.snapshot,
      cacheDir: this.tree.site.options.scratch,
      signal: this.#signal,
      origin: 'state',
      saltenv: globals.saltenv ?? state.saltenv,
      stateId: state.id,
      sls: state.sls,
      observations: this.#observations,
      notes: this.#observations,
      foresight: NOTHING_FORESEEN,
      required: () => [],
      declared: [],
      passOver: (argument, fate) => passOver({ state, declaration, warnings }, argument, fate),
    };
  }

  async #filled({ declaration, args }: Task, warnings: Set<string>): Promise<Dict> {
    const filled = await fillSlots(args, this.#functions, warnings);
    this.shared.validator.bind({ declaration, args: filled });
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

  async #made(preview: KnownFile, task: Task): Promise<ManagedFile> {
    const content = await preview.make().catch((error: unknown) => {
      this.#note(error, task, 'a file template');
      return undefined;
    });
    return { name: preview.name, content, source: preview.source, task };
  }

  #noteUnknown(preview: Exclude<FilePreview, { kind: 'known' }>, task: Task): void {
    const place = this.#placeOf(task);
    if (preview.kind === 'missing') {
      this.sourceless.add(task.state.id);
      this.notebook.add({ level: 'warning', message: preview.message, place });
    } else
      this.notebook.add({ level: 'unchecked', message: `the template ${preview.address} is not in the tree`, place });
  }

  /** A template that is written in the state itself is in no file of its own. */
  #note(error: unknown, task: Task, what: string): void {
    if (!(error instanceof BrineError)) throw error;
    const [own, { saltenv }] = [this.#placeOf(task), task.state];
    const isInFile = error.place !== undefined && !/^[/<]/.test(error.place.file);
    if (isInFile) error.trail.push(`rendered for ${describePlace({ file: own.file, line: own.line })}`);
    this.notebook.addGap(error, isInFile && error.place ? this.tree.locate(error.place, 'states', saltenv) : own, what);
  }

  #placeOf({ state }: Task): Place {
    return this.tree.locate(state.place, 'states', state.saltenv);
  }
}
