import { BrineError, compare, isBytes, isDict, isFloat, isList, numericValue, Opaque, repr } from '@brine/core';
import type { Dict, Value } from '@brine/core';
import { LIMITS, TOO_DEEP } from '../limits';
import { LINE_BREAK, writeDoubleQuoted, writeText, type TextSetting } from './dump-text';
import { LineWriter } from './line-writer';

export interface YamlOptions {
  /** Brackets everywhere (true), nowhere (false), or by default (null) for collections that hold only scalars. */
  readonly flow?: boolean | null | undefined;
  /** False by default. Keys that have no order among them stay as they are. */
  readonly sortKeys?: boolean | undefined;
  /** From 2, the default, to 9. */
  readonly indent?: number | undefined;
  /** The column past which lines fold: 80 by default, and never if negative. */
  readonly width?: number | undefined;
  /** True by default. Otherwise all that is not ASCII is escaped. */
  readonly allowUnicode?: boolean | undefined;
  readonly explicitStart?: boolean | undefined;
  readonly explicitEnd?: boolean | undefined;
}

type Collection = Value[] | Dict;

/** Where a node stands. */
interface Setting {
  /** The column of the enclosing collection's entries, undefined at the top. */
  readonly indent: number | undefined;
  readonly inFlow: boolean;
  readonly role: 'item' | 'key' | 'value';
}

const LONGEST_SIMPLE_KEY = 128;

/**
 * What Salt's dumper (PyYAML on libyaml) writes, byte for byte, ending in a newline. Trees put this text in managed
 * files, so any other layout, js-yaml's included, would show as a change on every host.
 */
export function dumpYaml(value: Value, options: YamlOptions = {}): string {
  return new Emitter(options).document(value);
}

class Emitter {
  private readonly out: LineWriter;
  private readonly step: number;
  private readonly seen = new Set<Collection>();
  /** A name for each collection that the document holds more than once. */
  private readonly anchors = new Map<Value, string>();
  private readonly anchored = new Set<Value>();

  constructor(private readonly options: YamlOptions) {
    const { indent = 2, width = 80 } = options;
    this.step = indent >= 2 && indent <= 9 ? indent : 2;
    const usableWidth = width > this.step * 2 ? width : 80;
    this.out = new LineWriter(width < 0 ? Infinity : usableWidth);
  }

  document(value: Value): string {
    this.nameRepeats(value, 0);
    if (this.options.explicitStart) this.out.token('---');
    this.node(value, { indent: undefined, inFlow: false, role: 'item' });
    this.out.indentTo(0);
    return this.options.explicitEnd ? `${this.out.text}...\n` : this.out.text;
  }

  private nameRepeats(value: Value, depth: number): void {
    if (!isCollection(value) || this.anchors.has(value)) return;
    if (depth >= LIMITS.depth) throw new BrineError(`cannot write YAML: ${TOO_DEEP}`);
    if (this.seen.has(value)) {
      this.anchors.set(value, `id${String(this.anchors.size + 1).padStart(3, '0')}`);
      return;
    }
    this.seen.add(value);
    for (const child of this.childrenOf(value)) this.nameRepeats(child, depth + 1);
  }

  private node(value: Value, setting: Setting): void {
    if (!isCollection(value)) {
      this.scalar(value, setting);
      return;
    }
    const anchor = this.anchors.get(value);
    if (anchor !== undefined) {
      if (this.anchored.has(value)) {
        this.out.token(`*${anchor}`);
        return;
      }
      this.anchored.add(value);
      this.out.token(`&${anchor}`);
    }
    if (setting.inFlow || this.takesBrackets(value)) this.flowCollection(value, (setting.indent ?? 0) + this.step);
    else if (isDict(value)) this.blockMapping(value, setting);
    else this.blockList(value, setting);
  }

  private takesBrackets(collection: Collection): boolean {
    if (isEmpty(collection)) return true;
    return this.options.flow ?? this.childrenOf(collection).every((child) => !isCollection(child) && !isBytes(child));
  }

  private flowCollection(collection: Collection, indent: number): void {
    const { out } = this;
    const startEntry = (index: number): void => {
      if (index > 0) out.append(',');
      if (out.isPastWidth) out.indentTo(indent);
    };
    out.openBracket(isList(collection) ? '[' : '{');
    if (isList(collection)) {
      collection.forEach((item, index) => {
        startEntry(index);
        this.node(item, { indent, inFlow: true, role: 'item' });
      });
    } else {
      this.entriesOf(collection).forEach((entry, index) => {
        startEntry(index);
        this.entry(entry, indent, true);
      });
    }
    out.append(isList(collection) ? ']' : '}');
  }

  private blockList(items: Value[], { indent: outer, role }: Setting): void {
    // A list under a key starts in that key's column.
    const indent = outer === undefined ? 0 : outer + (role === 'value' ? 0 : this.step);
    for (const item of items) {
      this.out.indentTo(indent);
      this.out.marginSign('-');
      this.node(item, { indent, inFlow: false, role: 'item' });
    }
  }

  private blockMapping(mapping: Dict, { indent: outer }: Setting): void {
    const indent = outer === undefined ? 0 : outer + this.step;
    for (const entry of this.entriesOf(mapping)) {
      this.out.indentTo(indent);
      this.entry(entry, indent, false);
    }
  }

  private entry([key, value]: [Value, Value], indent: number, inFlow: boolean): void {
    const { out } = this;
    if (isSimpleKey(key)) {
      this.node(key, { indent, inFlow, role: 'key' });
      out.append(':');
      this.node(value, { indent, inFlow, role: 'value' });
      return;
    }
    out.marginSign('?');
    this.node(key, { indent, inFlow, role: 'item' });
    if (!inFlow || out.isPastWidth) out.indentTo(indent);
    out.marginSign(':');
    this.node(value, { indent, inFlow, role: 'item' });
  }

  private scalar(value: Value, { indent = 0, inFlow, role }: Setting): void {
    if (typeof value !== 'string' && !isBytes(value)) {
      this.out.token(scalarWord(value));
      return;
    }
    const { allowUnicode = true } = this.options;
    const setting = { indent: indent + this.step, inFlow, isKey: role === 'key', allowUnicode };
    if (typeof value === 'string') writeText(this.out, value, setting);
    else writeBytes(this.out, value, setting);
  }

  private childrenOf(collection: Collection): Value[] {
    return isList(collection) ? collection : this.entriesOf(collection).flat();
  }

  private entriesOf(mapping: Dict): [Value, Value][] {
    const entries = [...mapping];
    const isOrdered = (isKind: (key: Value) => boolean): boolean => entries.every(([key]) => isKind(key));
    const sorts = this.options.sortKeys && (isOrdered(isText) || isOrdered((key) => numericValue(key) !== undefined));
    return sorts ? entries.sort(([left], [right]) => compare(left, right)) : entries;
  }
}

function writeBytes(out: LineWriter, bytes: Uint8Array, setting: TextSetting): void {
  const lines =
    Buffer.from(bytes)
      .toString('base64')
      .match(/.{1,76}/g) ?? [];
  out.token('!!binary');
  if (setting.inFlow || lines.length === 0) {
    writeDoubleQuoted(out, lines.map((line) => `${line}\n`).join(''), setting);
    return;
  }
  out.token('|');
  for (const line of lines) {
    out.indentTo(setting.indent);
    out.append(line);
  }
  out.lineBreak();
}

function scalarWord(value: Value): string {
  if (value instanceof Opaque) throw new BrineError(`cannot write a ${value.typeName} as YAML`);
  if (value === null || typeof value === 'boolean') return String(value);
  // YAML 1.1 knows a float by its dot.
  return isFloat(value)
    ? repr(value)
        .replace(/inf|nan/, '.$&')
        .replace(/^(-?\d+)e/, '$1.0e')
    : repr(value);
}

function isSimpleKey(key: Value): boolean {
  if (typeof key === 'string') return Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY && !LINE_BREAK.test(key);
  return isCollection(key) || isBytes(key) ? isEmpty(key) : true;
}

function isCollection(value: Value): value is Collection {
  return isList(value) || isDict(value);
}

function isEmpty(value: Collection | Uint8Array): boolean {
  return (isDict(value) ? value.size : value.length) === 0;
}

function isText(value: Value): boolean {
  return typeof value === 'string';
}
