import type { TreeSettings } from '@brine/config';
import { andThen, BrineError, deepCopy, unwatched, type Dict, type FileSource } from '@brine/core';
import { decodeText } from '@brine/formats';
import type { RenderOptions, Templates, TopLevel } from '@brine/render';
import type { FileRoots } from '../roots/file-roots';
import { openScope, type HostData, type Inputs, type Toolkit } from '../scope';
import { SlsFile, withTrail, type SlsSource } from '../sls/sls-file';
import { SlsTree } from '../sls/sls-tree';
import { cutBlocks, mayHoldTags, rendererLineOf, type Block, type CutFile } from './blocks';
import type { Ancestry, FileAnswers, TemplateRun } from './record';
import { variablesIn } from './snapshot';
import { Tape } from './tape';

/**
 * Renders the state files of one compile with their delayed blocks cut out, and keeps what a delayed render will need:
 * the blocks, and enough to run each template again for its variables.
 */
export class DelayedScope {
  readonly tree: SlsTree;
  readonly runs: TemplateRun[] = [];
  readonly #tape = new Tape();
  readonly #templates: Templates;
  readonly #data: HostData;
  readonly #runOfFile = new Map<SlsFile, number>();
  readonly #importedBlocks = new Map<string, readonly Block[]>();

  constructor(toolkit: Toolkit, settings: TreeSettings, roots: FileRoots, inputs: Inputs) {
    const tape = this.#tape;
    const files = tape.fileSource(inputs.files);
    const taped: Inputs = {
      ...inputs,
      files,
      imports: this.#withoutBlocks(files),
      host: (context) => tape.host(inputs.host(context)),
      fate: tape.fate,
    };
    this.#templates = openScope({ ...toolkit, log: tape.logger(toolkit.log) }, settings, taped).templates;
    this.#data = inputs;
    this.tree = new SlsTree(roots, inputs.files, this.#templates);
  }

  get files(): FileAnswers {
    return this.#tape.files;
  }

  /** The index among `runs` of the one that gave `file`. */
  runOf(file: SlsFile): number {
    return this.#runOfFile.get(file) ?? -1;
  }

  renderFile(source: SlsSource, { text, blocks } = cutFile(source), inherited?: TopLevel): Promise<SlsFile> {
    const { sls, saltenv, path } = source;
    return this.#render(source, { sls, saltenv, slsPath: path, path, text, blocks: [...blocks] }, inherited);
  }

  /** Renders `block` as a part of the SLS that `caller` is, or is a part of. */
  renderBlock(block: Block, caller: TemplateRun, inherited?: TopLevel): Promise<SlsFile> {
    const { sls, saltenv, slsPath, blocks } = caller;
    const text = '\n'.repeat(block.line) + block.body;
    const pipeline = pipelineOf(caller);
    const source = { sls, saltenv, path: slsPath, text: block.path === slsPath ? text : '' };
    const run = { sls, saltenv, slsPath, path: block.path, text, pipeline, blocks: [...blocks], block: block.name };
    return this.#render(source, run, inherited);
  }

  /** Takes in state data that came from no file. Its states can call files, and have no blocks. */
  adopt(value: Dict, saltenv: string): SlsFile {
    const source = { sls: '', saltenv, path: '<state data>', text: '' };
    const file = new SlsFile(source, { value, placeOf: () => undefined });
    this.#runOfFile.set(file, this.runs.push({ ...source, slsPath: source.path, answers: [], blocks: [] }) - 1);
    return file;
  }

  /** Runs earlier templates again, on the answers that they got then, and gives what the last of them left. */
  async replay({ snapshot, stages }: Ancestry): Promise<TopLevel | undefined> {
    const current = { grains: new Map(unwatched(this.#data.grains)), pillar: new Map(this.#data.pillar) };
    let topLevel: TopLevel | undefined = { variables: variablesIn(snapshot) };
    for (const stage of stages) {
      this.#useData({ grains: deepCopy(stage.grains), pillar: deepCopy(stage.pillar) });
      const prevRet = stage.prevRet && deepCopy(stage.prevRet);
      for (const [index, run] of stage.runs.entries()) {
        this.#tape.play(stage.files, run.answers);
        topLevel = await this.#templates.topLevelOf(run, optionsOf(run, prevRet, index === 0 ? topLevel : undefined));
      }
    }
    this.#useData(current);
    return topLevel;
  }

  async #render(
    source: SlsSource,
    template: Omit<TemplateRun, 'answers'>,
    inherited: TopLevel | undefined,
  ): Promise<SlsFile> {
    const run: TemplateRun = { ...template, answers: this.#tape.record() };
    const onImport = (path: string): void => addBlocks(run, this.#importedBlocks.get(`${run.saltenv}:${path}`));
    const file = await this.tree.render(source, { ...optionsOf(run, this.#data.prevRet, inherited), onImport }, run);
    this.#runOfFile.set(file, this.runs.push(run) - 1);
    return file;
  }

  /** Functions and macros hold on to these two mappings, so it is their entries that must change. */
  #useData(data: HostData): void {
    for (const name of ['grains', 'pillar'] as const) {
      this.#data[name].clear();
      for (const [key, value] of data[name]) this.#data[name].set(key, value);
    }
  }

  #withoutBlocks(files: FileSource): FileSource {
    const read: FileSource['read'] = (saltenv, path) =>
      andThen(files.read(saltenv, path), (bytes) => {
        if (!bytes || !mayHoldTags(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))) return bytes;
        const { text, blocks } = cutBlocks(decodeText(bytes, path), path);
        this.#importedBlocks.set(`${saltenv}:${path}`, blocks);
        return Buffer.from(text);
      });
    return { ...files, read };
  }
}

export function cutFile(source: SlsSource): CutFile {
  try {
    return cutBlocks(source.text, source.path);
  } catch (error) {
    throw error instanceof BrineError ? withTrail(error, source) : error;
  }
}

/** A block uses the renderer of its file. */
export function pipelineOf({ pipeline, text }: TemplateRun): string | undefined {
  return pipeline ?? rendererLineOf(text);
}

function optionsOf(
  { pipeline }: TemplateRun,
  prevRet: Dict | undefined,
  inherited: TopLevel | undefined,
): RenderOptions {
  return { defaultPipeline: pipeline, inherited, variables: prevRet && new Map([['prev_ret', prevRet]]) };
}

/** The blocks of an included template belong to the SLS that includes it. */
function addBlocks(run: TemplateRun, blocks: readonly Block[] = []): void {
  for (const block of blocks) {
    const twin = run.blocks.find(({ name }) => name === block.name);
    if (!twin) run.blocks.push(block);
    else if (twin.path !== block.path) {
      const place = { file: block.path, line: block.line };
      throw new BrineError(`${twin.path}:${twin.line} already has a delayed block named '${block.name}'`, { place });
    }
  }
}
