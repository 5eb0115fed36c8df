import { isDict, isList, repr, tuple, type Dict, type Value } from '@brine/core';
import { EVENT_ID, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { AliasEvent, Event, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { LIMITS, TOO_DEEP } from '../limits';
import { TextError, type Source } from '../text';
import { Anchors } from './anchors';
import { needsQuotes } from './explain';
import { MappingBuilder, type KeyOffsets } from './mapping';
import { plainValue, SCALAR_TAGS } from './scalars';

type ContentEvent = ScalarEvent | SequenceEvent | MappingEvent;
type NodeEvent = ContentEvent | AliasEvent;

export interface BuiltDocument {
  readonly value: Value;
  readonly keyOffsets: ReadonlyMap<Dict, KeyOffsets>;
  readonly itemOffsets: ReadonlyMap<Value[], number[]>;
}

/** js-yaml's offset for a part that is not there. */
const ABSENT = -1;
const CHARACTERS_PER_VALUE = 64;

/** Turns js-yaml's events into values. Its own constructor keeps no offsets, and knows neither Salt's merges nor limits. */
export class DocumentBuilder {
  private readonly keyOffsets = new Map<Dict, KeyOffsets>();
  private readonly itemOffsets = new Map<Value[], number[]>();
  private readonly anchors: Anchors;
  private position = 0;
  /** Where the latest node starts. An empty one has no place of its own, and borrows this. */
  private offset = 0;
  /** The values so far and the deepest level so far, as if aliases were spelt out. */
  private size = 0;
  private deepest = 0;

  constructor(
    private readonly source: Source,
    private readonly events: readonly Event[],
    private readonly isFragment: boolean,
  ) {
    this.anchors = new Anchors(source);
  }

  build(): BuiltDocument {
    this.position++;
    const root = this.nextNode();
    const value = root ? this.read(root, 0) : null;
    if (this.position + 1 < this.events.length) {
      // A document with nothing in it has a marker of its own to pass first.
      if (root && startOf(root) === ABSENT) this.offset = this.find(/^---/gm) + 1;
      throw this.error('a second document starts here, and a file may hold only one', this.find(/^(?:---|\.\.\.)/gm));
    }
    return { value, keyOffsets: this.keyOffsets, itemOffsets: this.itemOffsets };
  }

  /** The next node of the open collection, or undefined at its end. */
  private nextNode(): NodeEvent | undefined {
    const event = this.events[this.position++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    this.offset = Math.max(this.offset, startOf(event));
    return event;
  }

  private read(event: NodeEvent, depth: number): Value {
    if (event.type === EVENT_ID.ALIAS) return this.readAlias(event.anchorStart, event.anchorEnd, depth);
    if (event.anchorStart === ABSENT) return this.readContent(event, depth);

    const name = this.source.text.slice(event.anchorStart, event.anchorEnd);
    const { size, deepest } = this;
    this.anchors.open(name, event.anchorStart - 1);
    this.deepest = depth;
    const value = this.readContent(event, depth);
    this.anchors.close(name, { value, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepest);
    return value;
  }

  private readAlias(start: number, end: number, depth: number): Value {
    const { value, size, height } = this.anchors.resolve(this.source.text.slice(start, end), start - 1, depth);
    this.size += size;
    this.deepest = Math.max(this.deepest, depth + height);
    return value;
  }

  private readContent(event: ContentEvent, depth: number): Value {
    this.size++;
    if (event.type === EVENT_ID.SCALAR) return this.readScalar(event, depth);
    if (depth >= LIMITS.depth) throw this.error(TOO_DEEP, this.offset);
    this.deepest = Math.max(this.deepest, depth + 1);
    const collection = event.type === EVENT_ID.SEQUENCE ? this.readList(depth + 1) : this.readMapping(depth + 1);
    if (event.tagStart === ABSENT) return collection;
    const tagged = taggedCollection(this.tagOf(event), collection);
    if (tagged === undefined) throw this.error(`the tag ${this.tagOf(event)} is not supported here`, event.tagStart);
    return tagged;
  }

  private readScalar(event: ScalarEvent, depth: number): Value {
    const isPlain = event.style === SCALAR_STYLE.PLAIN;
    let text = getScalarValue(this.source.text, event);
    // These two undo StrictLayout's disguises: an alias as a scalar, and several lines as one.
    if (isPlain && text.startsWith('*')) return this.readAlias(event.valueStart + 1, event.valueEnd, depth);
    if (event.fast && text.includes('\n')) text = getScalarValue(this.source.text, { ...event, fast: false });
    if (this.isFragment && endsMidLine(event, this.source.text)) text = text.replace(/\n$/, '');
    this.size += Math.floor(text.length / CHARACTERS_PER_VALUE);
    if (event.tagStart === ABSENT) return isPlain ? plainValue(text) : text;

    const tag = this.tagOf(event);
    const reader = SCALAR_TAGS.get(tag);
    if (!reader) throw this.error(`the tag ${tag} is not supported here, and ${needsQuotes('!')}`, event.tagStart);
    const value = reader(text);
    if (value === undefined) throw this.error(`${repr(text)} is not a valid ${tag}`, event.tagStart);
    return value;
  }

  private readList(depth: number): Value[] {
    const items: Value[] = [];
    const offsets: number[] = [];
    for (let event = this.nextNode(); event; event = this.nextNode()) {
      offsets.push(this.offset);
      items.push(this.read(event, depth));
    }
    this.itemOffsets.set(items, offsets);
    return items;
  }

  private readMapping(depth: number): Dict {
    let mapping = new MappingBuilder(this.source);
    let bases: Dict[] | undefined;
    for (let event = this.nextNode(); event; event = this.nextNode()) {
      const { offset } = this;
      if (startOf(event) === ABSENT)
        throw this.error('the key before this colon is empty', this.find(/(?<=^|[\s,[{]):/g));
      const key = this.read(event, depth);
      const valueEvent = this.nextNode();
      const value = valueEvent ? this.read(valueEvent, depth) : null;
      if (key !== '<<' || !isBare(event)) mapping.add(key, value, offset);
      else for (const base of this.mergeBases(value, offset)) (bases ??= []).push(base);
    }
    if (bases) mapping = mapping.over(bases, this.keyOffsets);
    this.keyOffsets.set(mapping.entries, mapping.offsets);
    return mapping.entries;
  }

  private mergeBases(value: Value, offset: number): Dict[] {
    const bases = isList(value) ? [...value].reverse() : [value];
    if (!bases.every(isDict)) throw this.error('<< merges a mapping or a list of mappings', offset);
    return bases;
  }

  private tagOf({ tagStart, tagEnd }: ContentEvent): string {
    return this.source.text.slice(tagStart, tagEnd).replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1');
  }

  /** Finds, from the latest node on, something for which js-yaml gives no offset. */
  private find(pattern: RegExp): number {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.source.text)?.index ?? this.offset;
  }

  private error(message: string, offset: number): TextError {
    return new TextError(message, this.source, offset);
  }
}

function startOf(event: NodeEvent): number {
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart - 1;
  if (event.type !== EVENT_ID.SCALAR) return event.start;
  if (event.valueStart === ABSENT) return Math.max(event.tagStart, event.anchorStart);
  const isQuoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return isQuoted ? event.valueStart - 1 : event.valueStart;
}

/** Whether this is a block scalar whose last line ends the text with no newline. js-yaml supplies one. */
function endsMidLine({ style, valueEnd }: ScalarEvent, text: string): boolean {
  const isBlock = style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
  return isBlock && valueEnd === text.length && !text.endsWith('\n');
}

function isBare(event: NodeEvent): boolean {
  return event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN && event.tagStart === ABSENT;
}

function taggedCollection(tag: string, collection: Value[] | Dict): Value | undefined {
  if (tag === '!') return collection;
  if (isDict(collection)) {
    if (tag === '!!set') return [...collection.keys()];
    return tag === '!!map' || tag === '!!omap' ? collection : undefined;
  }
  if (tag === '!!seq') return collection;
  const pairs = collection.filter(isDict).filter((pair) => pair.size === 1);
  if ((tag !== '!!pairs' && tag !== '!!omap') || pairs.length < collection.length) return undefined;
  return pairs.flatMap((pair) => [...pair].map(tuple));
}
