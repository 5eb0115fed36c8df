import { BrineError, dict, isDict, str, type Dict, type Value } from '@brine/core';
import type { HostContext, Plan } from '@brine/functions';
import { planEdit } from '../file/edit';
import { TextFile } from '../file/text-file';
import { IniDocument } from './document';

/** The name under which a document has the options that come before any section. */
export const TOP = '';

const [LF, CR] = [0x0a, 0x0d];
const COMMENTS = { right: 'No anomaly detected', done: 'Changes take effect' };

/** `edit` changes the document, and gives the changes to report. */
export function planIni(
  path: string,
  separator: string,
  context: HostContext,
  edit: (ini: IniDocument) => Dict,
): Promise<Plan> {
  return planEdit({ path, ifMissing: 'create' }, context, (file) => {
    const ini = readIni(file, separator);
    const changes = edit(ini);
    if (!endsLinesInCr(file)) return { lines: ini.lines, changes, comments: COMMENTS };
    return { bytes: swapped(withNewlines(file).withLines(ini.lines), LF, CR), changes, comments: COMMENTS };
  });
}

export function readIni(file: TextFile, separator: string): IniDocument {
  return new IniDocument((endsLinesInCr(file) ? withNewlines(file) : file).lines, separator);
}

// Readers of INI files take a lone CR for a line end, unlike those of the system's own files.
function endsLinesInCr({ bytes }: TextFile): boolean {
  return bytes.includes(CR) && !bytes.includes(LF);
}

function withNewlines({ bytes }: TextFile): TextFile {
  return new TextFile(swapped(bytes, CR, LF));
}

function swapped(bytes: Buffer, from: number, to: number): Buffer {
  return Buffer.from(bytes.map((byte) => (byte === from ? to : byte)));
}

/** A mapping in `sections` is a section, and any other value an option that comes before them all. */
export function setOptions(ini: IniDocument, sections: Dict, isStrict = false): Dict {
  const loose = new Map([...sections].filter(([, value]) => !isDict(value)));
  const changes = setSection(ini, TOP, loose, isStrict && sections.size > 0);
  const present = new Set([TOP, ...ini.sections]);
  for (const [key, options] of sections) {
    if (!isDict(options)) continue;
    const name = str(key);
    if (!present.has(name)) ini.addSection(name);
    const changed = setSection(ini, name, options, isStrict);
    if (!present.has(name)) changes.set(name, dict({ before: null, after: new Map(ini.options(name)) }));
    else if (changed.size > 0) changes.set(name, changed);
  }
  return changes;
}

function setSection(ini: IniDocument, section: string, options: Dict, isStrict: boolean): Dict {
  const present = ini.options(section);
  const wanted = new Map([...options].map(([key, value]) => [str(key), textOf(value, key)]));
  const changes = dict();
  for (const [key, before] of isStrict ? present : []) {
    if (wanted.has(key)) continue;
    ini.remove(section, key);
    changes.set(key, dict({ before, after: null }));
  }
  for (const [key, after] of wanted) {
    if (present.get(key) === after) continue;
    ini.set(section, key, after);
    changes.set(key, dict({ before: present.get(key) ?? null, after }));
  }
  return changes;
}

/** Space around a value is not part of it when the file is read. */
function textOf(value: Value, key: Value): string {
  if (isDict(value)) throw new BrineError(`${str(key)} is a mapping within a section, and sections do not nest`);
  return str(value)
    .replace(/^[ \t]+/, '')
    .trimEnd();
}

/** Gives the values that were removed, by name. */
export function removeOptions(ini: IniDocument, section: string, keys: readonly string[]): Dict {
  const present = ini.options(section);
  const removed = dict();
  for (const key of keys) {
    const value = present.get(key);
    if (value === undefined) continue;
    ini.remove(section, key);
    removed.set(key, value);
  }
  return removed;
}

/** Gives the options of each section that was removed. */
export function removeSections(ini: IniDocument, names: readonly string[]): Dict {
  const present = new Set(ini.sections);
  const removed: Dict = new Map(
    names.filter((name) => present.has(name)).map((name) => [name, new Map(ini.options(name))]),
  );
  for (const name of names) ini.removeSection(name);
  return removed;
}
