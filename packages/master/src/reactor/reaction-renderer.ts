import { readFileSync } from 'node:fs';
import type { Compiler, PillarHost, Trees } from '@brine/compiler';
import { findFiles, masterId } from '@brine/config';
import { BrineError, deepCopy, describeError, leavesOf, parseSaltUrl } from '@brine/core';
import type { Dict, FileSource, MinionFacts, Value } from '@brine/core';
import { decodeText } from '@brine/formats';
import { readHostGrains } from '@brine/modules';
import type { TemplateSource } from '@brine/render';
import type { Reactions } from './reaction';
import { readReactions } from './read-reactions';

interface Event {
  readonly tag: string;
  readonly data: Dict;
}

/** In a render process: runs the files that a reactor entry names, as they are now, with each event. */
export class ReactionRenderer {
  #facts: Promise<MinionFacts> | undefined;

  constructor(
    private readonly compiler: Compiler,
    private readonly roots: FileSource,
    private readonly masterOpts: Dict,
  ) {}

  async render(
    { files, events }: { files: string; events: Event[] },
    host: PillarHost,
    trees?: Trees,
  ): Promise<Reactions[]> {
    const sources = await sourcesOf(files, trees?.states ?? this.roots);
    const answers: Reactions[] = [];
    for (const event of events) {
      const all: Reactions[] = [];
      for (const source of sources) all.push(await this.#renderFile(source, event, host, trees).catch(failed));
      answers.push({
        reactions: all.flatMap(({ reactions }) => reactions),
        faults: all.flatMap(({ faults }) => faults),
        warnings: all.flatMap(({ warnings = [] }) => warnings),
      });
    }
    return answers;
  }

  async #renderFile(source: TemplateSource, { tag, data }: Event, host: PillarHost, trees?: Trees): Promise<Reactions> {
    const facts = { trees, ...(await (this.#facts ??= factsOfMaster(this.masterOpts))) };
    const variables = new Map<string, Value>().set('tag', tag).set('data', deepCopy(data));
    const foreign = leavesOf([tag, data], { withKeys: true });
    const onText = (text: string): void => refuseSmuggledLines(source, text, foreign);
    const rendered = await this.compiler.renderOwn(facts, source, { variables, onText }, host);
    const isAuthors = (part: string) => source.text.includes(part) || !foreign.some((text) => text.includes(part));
    return readReactions(source.path, rendered, isAuthors);
  }
}

function failed(error: unknown): Reactions {
  return { reactions: [], faults: [describeError(error)] };
}

async function factsOfMaster(opts: Dict): Promise<MinionFacts> {
  const id = masterId(opts);
  return { id, opts, grains: (await readHostGrains({ id, opts })).grains };
}

async function sourcesOf(files: string, roots: FileSource): Promise<TemplateSource[]> {
  const address = parseSaltUrl(files);
  if (address) {
    const { path, saltenv = 'base' } = address;
    const bytes = await roots.read(saltenv, path);
    if (bytes) return [{ path, saltenv, sls: '', text: decodeText(bytes, path) }];
  }
  const paths = address ? [] : findFiles(files, '/');
  if (paths.length === 0) throw new BrineError(`there is no reaction file ${files}`);
  return paths.map((path) => ({ path, saltenv: 'base', sls: '', text: decodeText(readFileSync(path), path) }));
}

/** Printed as it is, a text of several lines would let the event's sender write reactions of its own. */
function refuseSmuggledLines(source: TemplateSource, rendered: string, foreign: readonly string[]): void {
  const isSmuggled = (each: string) =>
    /[\r\n\u0085\u2028\u2029]/.test(each) && rendered.includes(each) && !source.text.includes(each);
  if (!foreign.map((each) => each.trim()).some(isSmuggled)) return;
  throw new BrineError(`${source.path} prints several lines of the event's data as YAML; pass them through | json`);
}
