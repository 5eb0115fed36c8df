import { BrineError, didYouMean } from '@brine/core';

const DEEPEST_NESTING = 100;
const TAGS = ['delayed_block', 'end_delayed_block', 'delayed_sls'];
/** A space may follow `#!`, as on a renderer line, but then only a real tag is told from a comment. */
const TAG_LINE = new RegExp(`^[ \\t]*#!(?:[ \\t]+(?=(?:${TAGS.join('|')})(?!\\S)))?((?:end_)?delayed\\S*)(.*)`);
const LIMIT_OPTIONS = ['delayed_repeat_limit', 'delayed_render_limit', 'repeat_limit'];

/** What a tag says after its name. */
export interface TagOptions {
  readonly isScoped: boolean;
  /** Infinity for `None`. Without one, the setting decides. */
  readonly limit?: number | undefined;
}

export interface Block extends TagOptions {
  readonly name: string;
  /** The block that this one stands in. */
  readonly parent?: string | undefined;
  /** The file, and the line of the opening tag. */
  readonly path: string;
  readonly line: number;
  /** The lines between the tags, with the blocks nested there left blank. */
  readonly body: string;
}

export interface CutFile {
  /** The file with every block and tag left blank, so that all other lines keep their numbers. */
  readonly text: string;
  readonly blocks: readonly Block[];
  /** Those of its `#!delayed_sls` line. */
  readonly options: TagOptions;
}

interface Tag {
  readonly name: string;
  readonly words: string[];
  readonly line: number;
  fault(message: string, word?: string): BrineError;
}

interface OpenBlock {
  readonly tag: Tag;
  readonly name: string;
  readonly options: TagOptions;
  readonly lines: string[];
}

const NO_OPTIONS: TagOptions = { isScoped: false };

export function mayHoldTags(contents: string | Buffer): boolean {
  return contents.includes('delayed') && contents.includes('#!');
}

/** The pipeline that a file's first line names. */
export function rendererLineOf(text: string): string | undefined {
  return TAG_LINE.test(text) ? undefined : /^#!(?!\/)(.*)/.exec(text)?.[1];
}

/** Takes the delayed blocks out of a file, before any renderer sees it. Throws a `BrineError` at a tag that is wrong. */
export function cutBlocks(text: string, path: string): CutFile {
  if (!mayHoldTags(text)) return { text, blocks: [], options: NO_OPTIONS };
  const outside: string[] = [];
  const open: OpenBlock[] = [];
  const blocks = new Map<string, Block>();
  let options = NO_OPTIONS;
  let startsWithTag = false;
  for (const [index, line] of text
    .replace(/\r(?!\n)/g, '\n')
    .split(/(?<=\n)/)
    .entries()) {
    const tag = readTag(line, index + 1, path);
    if (!tag) (open.at(-1)?.lines ?? outside).push(line);
    else if (tag.name === 'delayed_block') open.push(openBlock(tag, open, blocks));
    else if (tag.name === 'end_delayed_block') {
      const block = closeBlock(tag, open, path);
      blocks.set(block.name, block);
      (open.at(-1)?.lines ?? outside).push('\n'.repeat(tag.line - block.line + 1));
    } else if (index === (rendererLineOf(outside[0] ?? '') === undefined ? 0 : 1)) {
      options = readOptions(tag, tag.words);
      outside.push('\n');
      startsWithTag = index === 0;
    } else
      throw tag.fault('#!delayed_sls must be the first line of its file, or come straight after the renderer line');
  }
  const unclosed = open.at(-1);
  if (unclosed) throw unclosed.tag.fault(`the delayed block '${unclosed.name}' has no #!end_delayed_block`);
  return {
    text: (startsWithTag ? withRendererFirst(outside) : outside).join(''),
    blocks: [...blocks.values()],
    options,
  };
}

/** A renderer line counts only as the first, so one that follows `#!delayed_sls` would pass for a comment. */
function withRendererFirst(lines: string[]): string[] {
  const [blank = '', second = '', ...rest] = lines;
  return rendererLineOf(second) ? [second.replace(/\n?$/, '\n'), blank, ...rest] : lines;
}

function readTag(written: string, line: number, file: string): Tag | undefined {
  const [, name, rest = ''] = TAG_LINE.exec(written) ?? [];
  if (name === undefined) return undefined;
  const sourceLine = written.trimEnd();
  const fault = (message: string, word = '#!'): BrineError => {
    const column = (word === '#!' ? sourceLine.indexOf(word) : sourceLine.lastIndexOf(word)) + 1;
    return new BrineError(message, { place: { file, line, column }, sourceLine });
  };
  if (!TAGS.includes(name)) throw fault(`there is no tag '#!${name}'${didYouMean(name, TAGS)}`);
  const options = rest.replace(/\s+/g, ' ').replace(/ #.*/, '').replace(/ ?= ?/g, '=');
  return { name, line, fault, words: options.match(/\S+/g) ?? [] };
}

function openBlock(tag: Tag, open: readonly OpenBlock[], closed: ReadonlyMap<string, Block>): OpenBlock {
  const [name, ...words] = tag.words;
  if (name === undefined || name.includes('=')) throw tag.fault('a delayed block needs a name');
  if (/[{}]/.test(name))
    throw tag.fault("a block's name cannot come from a template, since blocks are cut out first", name);
  if (open.length >= DEEPEST_NESTING) throw tag.fault(`delayed blocks are nested more than ${DEEPEST_NESTING} deep`);
  const twinLine = closed.get(name)?.line ?? open.find((other) => other.name === name)?.tag.line;
  if (twinLine !== undefined) throw tag.fault(`line ${twinLine} already has a delayed block named '${name}'`, name);
  return { tag, name, options: readOptions(tag, words), lines: [] };
}

function closeBlock(tag: Tag, open: OpenBlock[], path: string): Block {
  const block = open.pop();
  if (!block) throw tag.fault('this #!end_delayed_block has no block to end');
  const { name, options, lines } = block;
  const [named = name, surplus] = tag.words;
  if (named !== name)
    throw tag.fault(`this ends '${named}', but the open block is '${name}', from line ${block.tag.line}`, named);
  if (surplus !== undefined) throw tag.fault('options belong on the opening tag', surplus);
  return { ...options, name, parent: open.at(-1)?.name, path, line: block.tag.line, body: lines.join('') };
}

function readOptions(tag: Tag, words: readonly string[]): TagOptions {
  let limit: number | undefined;
  for (const word of words.filter((each) => each !== 'scoped')) {
    const [option = '', value = ''] = word.split(/=(.*)/);
    if (option === 'scoped') throw tag.fault("'scoped' takes no value", option);
    if (!LIMIT_OPTIONS.includes(option)) {
      const hint =
        didYouMean(option, ['scoped', ...LIMIT_OPTIONS]) || '; the options are scoped and delayed_repeat_limit=N';
      throw tag.fault(`#!${tag.name} has no option '${option}'${hint}`, option);
    }
    if (limit !== undefined) throw tag.fault('the repeat limit is given twice', option);
    if (!/^([1-9]\d*|None)$/.test(value)) throw tag.fault(`${option} must be 1 or more, or None`, option);
    limit = value === 'None' ? Infinity : Number(value);
  }
  return { isScoped: words.includes('scoped'), limit };
}
