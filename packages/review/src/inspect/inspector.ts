import { setImmediate } from 'node:timers/promises';
import { covers } from '@brine/catalog';
import { Secrets, type Catalog, type Place } from '@brine/core';
import type { Finding } from '../findings';
import type { Minion } from '../inputs/minions';
import type { Lack } from '../lacks/lack';
import type { Tree } from '../tree';
import { MinionCompile, type Compiled, type Subject } from './compile';
import { Dice } from './dice';
import { FileRendering, type ManagedFile, type SharedWork } from './files';
import { Notebook } from './notebook';
import { Validator, type Objection } from './validate';

/** All that can be known of one minion's highstate without the minion. Its texts may hold the subject's secrets. */
export interface Inspection extends Pick<Compiled, 'draft' | 'isWhole' | 'hasStandIns'> {
  readonly catalog: Catalog | undefined;
  readonly files: ReadonlyMap<string, ManagedFile>;
  readonly findings: readonly Finding[];
  readonly lacks: readonly (Lack & { readonly place?: Place | undefined })[];
}

export function subjectFor(minion: Minion): Subject {
  return { ...minion, secrets: new Secrets(), dice: new Dice() };
}

/** Looks at what one tree holds for each minion. */
export class Inspector {
  readonly #shared: SharedWork;

  constructor(readonly tree: Tree) {
    this.#shared = { validator: new Validator(tree), plainFiles: new WeakMap() };
  }

  async inspect(subject: Subject, { rendersFiles = true } = {}): Promise<Inspection> {
    // Nothing else here need wait for the event loop, where a signal is heard.
    await setImmediate();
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
  if ((unless === 'states' && consumed.length > 0) || (typeof unless === 'object' && covers(consumed, unless.type)))
    return excuse("the minion's transforms were not applied");
  if (unless === 'data') notebook.addDoubtfully(finding);
  else notebook.add(finding);
  return lack ? [{ ...lack, place: finding.place }] : [];
}
