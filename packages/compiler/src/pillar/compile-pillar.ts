import type { ExternalPillar, TreeSettings } from '@brine/config';
import { BrineError, deepCopy, describeError, describePlace, isDict, isTruthy, PILLAR_ERRORS_KEY } from '@brine/core';
import { SALT_RELEASE, typeName, type Dict, type FunctionCaller, type MinionFacts, type Value } from '@brine/core';
import type { Logger } from '@brine/core';
import type { PureContext } from '@brine/functions';
import type { GrainGuard } from '../grain-guard';
import type { FileRoots } from '../roots/file-roots';
import { openScope, type Toolkit } from '../scope';
import { SlsTree } from '../sls/sls-tree';
import { optsWithin, rootsOf } from '../steering';
import { assignPillar } from '../top/pillar-top';
import { commandPillar } from './command';
import { fileTreePillar } from './file-tree';
import { mergePillar, overridden } from './merge';
import { PillarFiles, type ReportFault } from './pillar-files';
import { scriptPillar } from './script';

/** Gives the host functions of the machine that compiles. */
export type PillarHost = (context: PureContext) => FunctionCaller;

export interface PillarJob {
  readonly toolkit: Toolkit;
  readonly settings: TreeSettings;
  readonly stateRoots: FileRoots;
  readonly pillarRoots: FileRoots;
  readonly facts: MinionFacts;
  readonly guard: GrainGuard;
  /** Undefined on a minion that compiles for itself. */
  readonly masterOpts: Dict | undefined;
  readonly host: PillarHost;
  readonly override: Dict | undefined;
  /** The log of whoever asked, which may be the minion's. */
  readonly log: Logger | undefined;
}

/** One minion's pillar. A source with a fault is left out, and named under `_errors`. */
export class PillarCompile {
  readonly #job: PillarJob;
  readonly #errors: string[] = [];
  /** A message, a source line or a rendered text may hold another minion's secret. */
  readonly #isWithheld: boolean;

  constructor(job: PillarJob) {
    this.#job = job;
    this.#isWithheld = job.masterOpts !== undefined && job.settings.pillar_safe_render_error;
  }

  async run(): Promise<Dict> {
    const { settings, override } = this.#job;
    let pillar: Dict;
    if (settings.ext_pillar_first) {
      const external = await this.#withExternal(overridden(new Map(), override, settings));
      pillar = mergePillar(external, await this.#fromFiles(deepCopy(external)), settings);
    } else {
      const files = await this.#fromFiles(new Map());
      pillar = await this.#withExternal(override ? overridden(files, override, settings) : files);
    }
    if (override) mergePillar(pillar, override, settings);
    if (settings.pillar_opts) pillar.set('master', this.#opts().set('saltversion', SALT_RELEASE.text));
    if (this.#errors.length > 0) pillar.set(PILLAR_ERRORS_KEY, this.#errors);
    return pillar;
  }

  /** `visible` is what the files' templates see as pillar. They do not see each other's data. */
  async #fromFiles(visible: Dict): Promise<Dict> {
    const { settings, pillarRoots } = this.#job;
    const context = this.#scope(visible);
    const tree = new SlsTree(pillarRoots, pillarRoots, context.templates);
    const pillar: Dict = new Map();
    try {
      for (const assignment of await assignPillar(tree, context, settings)) {
        await new PillarFiles(tree, assignment, settings, this.#report).mergeInto(pillar);
      }
    } catch (error) {
      this.#report('Rendering the pillar top file failed', error);
    }
    return pillar;
  }

  async #withExternal(pillar: Dict): Promise<Dict> {
    const { settings } = this.#job;
    for (const source of settings.ext_pillar) {
      try {
        const data = await this.#ask(source, pillar);
        if (isDict(data)) mergePillar(pillar, data, settings);
        else if (isTruthy(data)) throw new BrineError(`it must give a mapping, not a ${typeName(data)}`);
      } catch (error) {
        this.#report(`Failed to load ext_pillar ${source.name}`, error);
      }
    }
    return pillar;
  }

  #ask(source: ExternalPillar, pillar: Dict): Promise<Value> {
    const { facts, settings, stateRoots } = this.#job;
    if (source.kind === 'command') return commandPillar(source.name, source.command, facts.id);
    const context = this.#scope(deepCopy(pillar));
    if (source.kind === 'file_tree') return fileTreePillar(source.options, context, settings);
    return scriptPillar(source.name, stateRoots, { context, pillar, options: source.options });
  }

  #scope(pillar: Dict): PureContext {
    const { settings, facts, guard, stateRoots, pillarRoots, host, log } = this.#job;
    const toolkit = log && !this.#isWithheld ? { ...this.#job.toolkit, log } : this.#job.toolkit;
    const data = { grains: guard.watch(deepCopy(facts.grains).set('id', facts.id)), pillar, opts: this.#opts() };
    return openScope(toolkit, settings, { ...data, id: () => facts.id, files: stateRoots, imports: pillarRoots, host });
  }

  #opts(): Dict {
    const { settings, facts, masterOpts } = this.#job;
    const own = { id: facts.id, minion_id: facts.id, pillar_roots: rootsOf(settings.pillar_roots) };
    return optsWithin(settings, masterOpts ?? facts.opts, own);
  }

  readonly #report: ReportFault = (heading, error) => {
    this.#job.guard.throwIfStopped();
    if (!(error instanceof BrineError)) throw error;
    const { toolkit, facts } = this.#job;
    const whole = `${heading}:\n${describeError(error)}`;
    toolkit.log.error(`Pillar of ${facts.id}: ${whole}`);
    const where = error.place ? ` (${describePlace(error.place)})` : '';
    this.#errors.push(this.#isWithheld ? `${heading}${where}. Please see master log for details.` : whole);
  };
}
