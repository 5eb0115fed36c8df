import { BrineError, repr } from '@brine/core';

const HEADER = /^\s*\[(.+)\]\s*(?:[#;].*)?$/s;
const COMMENT = /^\s*[#;]/;

/** One line, or an option with the further-indented lines that continue it. */
interface Item {
  lines: string[];
  readonly key?: string;
  /** The first line up to its value. */
  readonly lead?: string;
}

/** A header and all that follows it up to the next. What comes before any header has the name ''. */
interface Block {
  readonly name: string;
  items: Item[];
}

const indentOf = (line = ''): string => line.slice(0, line.length - line.trimStart().length);
const isBlank = (item: Item | undefined): boolean => item?.lines[0]?.trim() === '';
const isComment = (item: Item | undefined): boolean => COMMENT.test(item?.lines[0] ?? '');
const valueOf = ({ lines, lead = '' }: Item): string => lines.join('\n').slice(lead.length).trimEnd();

/** An INI file, which an edit changes only in the lines that it is about. Of two options with one name, the last counts. */
export class IniDocument {
  #blocks: Block[];

  constructor(
    lines: readonly string[],
    private readonly separator: string,
  ) {
    if (separator === '') throw new BrineError('the separator must not be empty');
    let block: Block = { name: '', items: [] };
    this.#blocks = [block];
    for (const line of lines) {
      const name = HEADER.exec(line)?.[1];
      if (name !== undefined) this.#blocks.push((block = { name, items: [] }));
      const last = block.items.at(-1);
      if (last && continues(last, line)) last.lines.push(line);
      else block.items.push(name === undefined ? this.#itemFrom(line) : { lines: [line] });
    }
  }

  get lines(): string[] {
    return this.#blocks.flatMap(({ items }) => items.flatMap(({ lines }) => lines));
  }

  get sections(): string[] {
    return [...new Set(this.#blocks.slice(1).map(({ name }) => name))];
  }

  options(section: string): Map<string, string> {
    const items = this.#named(section).flatMap((block) => block.items);
    return new Map(items.flatMap((item) => (item.key === undefined ? [] : [[item.key, valueOf(item)]])));
  }

  addSection(name: string): Block {
    const header = `[${name}]`;
    if (HEADER.exec(header)?.[1] !== name) throw new BrineError(`${repr(name)} cannot be the name of a section`);
    const last = this.#blocks.at(-1);
    if (last?.items.length && !isBlank(last.items.at(-1))) last.items.push({ lines: [''] });
    const block = { name, items: [{ lines: [header] }] };
    this.#blocks.push(block);
    return block;
  }

  /** The comments just above the next header are that one's, and stay. */
  removeSection(name: string): void {
    const kept: Block[] = [];
    for (const block of this.#blocks) {
      if (block.name === name && kept.length > 0) kept.at(-1)?.items.push(...block.items.slice(this.#endOf(block)));
      else kept.push(block);
    }
    this.#blocks = kept;
  }

  set(section: string, key: string, value: string): void {
    const blocks = this.#named(section);
    const old = blocks.flatMap(({ items }) => items).findLast((item) => item.key === key);
    if (old) {
      old.lines = this.#checked(key, this.#leadFor(old), value).lines;
      return;
    }
    const block = blocks.at(-1) ?? this.addSection(section);
    const place = this.#placeFor(key, block);
    if (section === '' && this.#blocks.length > 1 && place === 0) block.items.splice(0, 0, { lines: [''] });
    block.items.splice(place, 0, this.#checked(key, indentAt(place, block) + key + this.#usualJoint(), value));
  }

  remove(section: string, key: string): void {
    for (const block of this.#named(section)) block.items = block.items.filter((item) => item.key !== key);
  }

  #named(section: string): Block[] {
    return this.#blocks.filter(({ name }) => name === section);
  }

  #itemFrom(line: string): Item {
    const start = indentOf(line).length;
    const end =
      this.separator.trim() === '' ? start + line.slice(start).search(/\s/) : line.indexOf(this.separator, start + 1);
    if (end <= start || COMMENT.test(line)) return { lines: [line] };
    const rest = line.slice(end + this.separator.length);
    return {
      lines: [line],
      key: line.slice(start, end).trimEnd(),
      lead: line.slice(0, line.length - rest.trimStart().length),
    };
  }

  /** An option's lines, which must read back as that option and nothing more. */
  #checked(key: string, lead: string, value: string): Item {
    const lines = (lead + value).split('\n');
    if (new IniDocument(lines, this.separator).#blocks.flatMap(({ items }) => items).length > 1)
      throw new BrineError(
        `the value of ${key} holds a line break, after which each line must be an indented continuation`,
      );
    if (HEADER.test(lines[0] ?? '') || this.#itemFrom(lines[0] ?? '').key !== key)
      throw new BrineError(`${repr(key)} cannot be the name of an option`);
    return { lines, key, lead };
  }

  /** `key =` has no space after it only because it has no value. */
  #leadFor(item: Item): string {
    const { lead = '' } = item;
    return valueOf(item) === '' && lead.endsWith(` ${this.separator}`) ? `${lead} ` : lead;
  }

  /** What stands between a name and its value in this file. */
  #usualJoint(): string {
    for (const { items } of this.#blocks) {
      const model = items.find((item) => item.key !== undefined && valueOf(item) !== '');
      if (model?.lead && model.key) return model.lead.trimStart().slice(model.key.length).replace(/ +/g, ' ');
    }
    return this.separator.trim() === '' ? this.separator : ` ${this.separator} `;
  }

  /** Below the same option in a comment, or else at the end of the section. */
  #placeFor(key: string, block: Block): number {
    const uncommented = ({ lines: [line = ''] }: Item): Item => this.#itemFrom(line.replace(/^\s*[#;]+/, ''));
    const example = block.items.findLastIndex((item) => isComment(item) && uncommented(item).key === key);
    if (example >= 0) return example + 1;
    let end = this.#endOf(block);
    while (isBlank(block.items[end - 1])) end--;
    return end;
  }

  #endOf(block: Block): number {
    let end = block.items.length;
    if (block !== this.#blocks.at(-1)) while (isComment(block.items[end - 1])) end--;
    return end;
  }
}

function continues({ lead }: Item, line: string): boolean {
  return (
    lead !== undefined && line.trim() !== '' && !COMMENT.test(line) && indentOf(line).length > indentOf(lead).length
  );
}

/** For a new option, which must neither continue the line above it nor be continued by the one below. */
function indentAt(place: number, { items }: Block): string {
  const below = items.slice(place).find((item) => !isBlank(item) && !isComment(item));
  return indentOf((below ?? items.findLast(({ lead }) => lead !== undefined))?.lines[0]);
}
