import type { ExternalPillar, TreeSettings } from '@brine/config';
import { BrineError, deepCopy, describeError, describePlace, isDict, isTruthy, PILLAR_ERRORS_KEY } from '@brine/core';
import { SALT_RELEASE, typeName, type Dict, type FunctionCaller, type MinionFacts, type Value } from '@brine/core';
import type { Logger } from '@brine/core';
import type { PureContext } from '@brine/functions';
import type { GrainGuard } from '../grain-guard';
import type { FileRoots } from '../roots/file-roots';
import type { Trees } from '../roots/trees';
import { openScope, type Toolkit } from '../scope';
import { HeldLog } from '../secrets/held-log';
import { markedSecrets } from '../secrets/marked';
import { SlsTree } from '../sls/sls-tree';
import { optsWithin, rootsOf } from '../steering';
import { assignPillar } from '../top/pillar-top';
import { commandPillar } from './command';
import { decryptPaths } from './decrypt';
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
  readonly trees: Trees | undefined;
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
  readonly #marksSecrets: boolean;
  readonly #heldLog = new HeldLog();

  constructor(job: PillarJob) {
    this.#job = job;
    this.#marksSecrets = job.settings.secret_pillar.length > 0;
    this.#isWithheld = job.masterOpts !== undefined && job.settings.pillar_safe_render_error;
  }

  async run(): Promise<Dict> {
    const { settings, toolkit } = this.#job;
    const { secrets } = toolkit;
    const pillar = await this.#fromSources();
    await decryptPaths(pillar, settings, secrets, this.#report);
    if (settings.pillar_opts) pillar.set('master', this.#optsForMinions());
    secrets.add(markedSecrets(pillar, settings.secret_pillar));
    secrets.tellOfThoseIn(() => pillar);
    this.#heldLog.release();
    if (this.#errors.length > 0)
      pillar.set(
        PILLAR_ERRORS_KEY,
        this.#errors.map((text) => secrets.hidden.hide(text)),
      );
    return pillar;
  }

  async #fromSources(): Promise<Dict> {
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
    return pillar;
  }

  /** `visible` is what the files' templates see as pillar. They do not see each other's data. */
  async #fromFiles(visible: Dict, roots = this.#job.pillarRoots, settings = this.#job.settings): Promise<Dict> {
    const context = this.#scope(visible, roots);
    const tree = new SlsTree(roots, roots, context.templates);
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
    const { facts, settings, stateRoots, trees, toolkit } = this.#job;
    const { rehearsal } = this.#job.guard.facts;
    const isOutOfReach = source.kind === 'command' || source.kind === 'script' || (source.kind === 'git' && !trees);
    if (rehearsal && isOutOfReach) return Promise.resolve(rehearsal.externalPillar(source.name));
    if (source.kind === 'git') return this.#fromGit(source);
    if (source.kind === 'cipher') {
      // It decrypts in place, and leaves nothing to merge.
      return toolkit.secrets.decrypt(source.name, { value: pillar, placeOf: () => undefined }).then(() => null);
    }
    if (source.kind === 'command') return commandPillar(source.name, source.command, facts.id);
    const context = this.#scope(deepCopy(pillar));
    if (source.kind === 'file_tree') return fileTreePillar(source.options, context, settings, toolkit.secrets);
    return scriptPillar(source.name, stateRoots, {
      context,
      pillar,
      options: source.options,
      cacheDir: trees?.cacheDir,
    });
  }

  /** Each repository has a top file of its own, in which only its own environment counts. */
  async #fromGit(source: ExternalPillar): Promise<Dict> {
    const { settings, trees } = this.#job;
    if (!trees) throw new BrineError('its remotes are not fetched here');
    const position = settings.ext_pillar.filter(({ kind }) => kind === 'git').indexOf(source);
    const pillar: Dict = new Map();
    for (const { saltenv, roots } of trees.pillars(position, settings)) {
      mergePillar(pillar, await this.#fromFiles(new Map(), roots, { ...settings, pillarenv: saltenv }), settings);
    }
    return pillar;
  }

  #scope(pillar: Dict, imports = this.#job.pillarRoots): PureContext {
    const { settings, facts, guard, stateRoots, host, log } = this.#job;
    const toolkit = {
      ...this.#job.toolkit,
      log: this.#guarded(log && !this.#isWithheld ? log : this.#job.toolkit.log),
    };
    const data = { grains: guard.watch(deepCopy(facts.grains).set('id', facts.id)), pillar, opts: this.#opts() };
    return openScope(toolkit, settings, {
      ...data,
      mine: guard.facts.mine,
      id: () => facts.id,
      files: stateRoots,
      imports,
      host,
    });
  }

  #opts(): Dict {
    const { settings, facts, masterOpts } = this.#job;
    const own = { id: facts.id, minion_id: facts.id, pillar_roots: rootsOf(settings.pillar_roots) };
    return optsWithin(settings, masterOpts ?? facts.opts, own);
  }

  #optsForMinions(): Dict {
    const opts = this.#opts().set('saltversion', SALT_RELEASE.text);
    // It may hold the key itself.
    opts.delete('nacl.config');
    return opts;
  }

  #guarded(log: Logger): Logger {
    const guarded = this.#job.toolkit.secrets.hidden.guard(log);
    return this.#marksSecrets ? this.#heldLog.holding(guarded) : guarded;
  }

  readonly #report: ReportFault = (heading, error) => {
    this.#job.guard.throwIfStopped();
    if (!(error instanceof BrineError)) throw error;
    const { toolkit, facts } = this.#job;
    // The marked values of a file that did not render are unknown, so none of its lines can be quoted.
    const shown = this.#marksSecrets ? new BrineError(error.message, { place: error.place, cause: error }) : error;
    this.#job.guard.facts.rehearsal?.onFault(shown);
    const whole = `${heading}:\n${describeError(shown)}`;
    this.#guarded(toolkit.log).error(`Pillar of ${facts.id}: ${whole}`);
    const where = error.place ? ` (${describePlace(error.place)})` : '';
    this.#errors.push(this.#isWithheld ? `${heading}${where}. Please see master log for details.` : whole);
  };
}
