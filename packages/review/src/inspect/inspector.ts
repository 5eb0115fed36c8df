import { setImmediate } from 'node:timers/promises';
import { covers } from '@brine/catalog';
import { Secrets, type Catalog, type Place } from '@brine/core';
import { LIMITS } from '@brine/jinja';
import type { Finding } from '../findings';
import type { Minion } from '../inputs/minions';
import type { Lack } from '../lacks/lack';
import type { Tree } from '../tree';
import { MinionCompile, NO_STATES, type Compiled, type Subject } from './compile';
import { Dice } from './dice';
import { FileRendering, type ManagedFile, type SharedWork } from './files';
import { Notebook } from './notebook';
import { Validator, type Objection } from './validate';

/** All that can be known of one minion's highstate without the minion. Its texts may hold the subject's secrets. */
export interface Inspection extends Pick<Compiled, 'draft' | 'isWhole' | 'hasStandIns'> {
  readonly catalog: Catalog | undefined;
  readonly files: readonly ManagedFile[];
  /** The IDs of the states that name a source which does not exist. */
  readonly sourceless: ReadonlySet<string>;
  readonly findings: readonly Finding[];
  readonly lacks: readonly (Lack & { readonly place?: Place | undefined })[];
}

/** An endless loop would cost its whole time limit for each minion of the fleet. */
const MOST_RUNAWAYS = 3;

const GIVEN_UP: Inspection = {
  ...{ draft: NO_STATES, catalog: undefined, isWhole: false, hasStandIns: false, files: [], lacks: [] },
  sourceless: new Set(),
  findings: [
    { level: 'unchecked', message: `the review stopped after ${MOST_RUNAWAYS} minions had run into a time limit` },
  ],
};

export function subjectFor(minion: Minion): Subject {
  return { ...minion, secrets: new Secrets(), dice: new Dice() };
}

/** Looks at what one tree holds for each minion. */
export class Inspector {
  readonly #shared: SharedWork;
  #runaways = 0;

  constructor(readonly tree: Tree) {
    this.#shared = { validator: new Validator(tree), plainFiles: new WeakMap() };
  }

  async inspect(subject: Subject, { rendersFiles = true } = {}): Promise<Inspection> {
    // Nothing else here need wait for the event loop, where a signal is heard.
    await setImmediate();
    if (this.#runaways >= MOST_RUNAWAYS) return GIVEN_UP;
    const start = performance.now();
    const inspection = await this.#inspect(subject, rendersFiles);
    const isSlow =
      performance.now() - start >= 1000 * Math.min(LIMITS.computeSeconds, this.tree.settings.transform_timeout);
    if (isSlow && inspection.findings.some(({ level, leavesGap }) => level === 'fault' && leavesGap)) this.#runaways++;
    return inspection;
  }

  async #inspect(subject: Subject, rendersFiles: boolean): Promise<Inspection> {
    const { tree } = this;
    const notebook = new Notebook();
    subject.dice.rewind();
    const compiled = await new MinionCompile(tree, subject, notebook).run();
    const { draft, onMinion } = compiled;
    const consumed = onMinion.length > 0 ? tree.transforms.consumedTypes('minion') : [];
    for (const { saltenv, transforms } of onMinion) {
      for (const { name, path } of transforms) {
        const place = tree.locate({ file: path, line: 1 }, 'states', saltenv);
        notebook.add({
          level: 'unchecked',
          message: `the transform '${name}' runs on the minion, so it was not applied`,
          place,
          unread: [place.file],
        });
      }
    }

    const { catalog, tasks, objections } = this.#shared.validator.validate(draft);
    const lacks = objections.flatMap((objection) => weigh(objection, compiled, consumed, notebook));
    const rendering = new FileRendering(tree, this.#shared, notebook, compiled.scope);
    if (rendersFiles) await rendering.addAll(tasks);
    return {
      ...compiled,
      catalog,
      files: rendering.files,
      sourceless: rendering.sourceless,
      findings: notebook.findings,
      lacks: [...lacks, ...rendering.lacks],
    };
  }
}

/** Notes an objection as what it comes to for this minion, and gives what it shows Brine to lack. */
function weigh({ unless, lack, ...finding }: Objection, compiled: Compiled, consumed: string[], notebook: Notebook) {
  const excuse = (reason: string): [] => {
    if (finding.level === 'fault')
      notebook.add({ ...finding, level: 'unchecked', detail: [`This may be only because ${reason}.`] });
    return [];
  };
  if (typeof unless === 'object' && compiled.haveTransformsFailed) return excuse('the transforms were not applied');
  if (unless === 'states' && !compiled.isWhole) return excuse('some states were left out');
  const isOfRequisites = unless === 'states' || unless === 'rewiring';
  if ((isOfRequisites && consumed.length > 0) || (typeof unless === 'object' && covers(consumed, unless.type)))
    return excuse("the minion's transforms were not applied");
  if (unless === 'data' || unless === 'rewiring') notebook.addDoubtfully(finding);
  else notebook.add(finding);
  return lack ? [{ ...lack, place: finding.place }] : [];
}
