import { BrineError, isDict, repr, str, type Dict, type Value } from '@brine/core';
import { splitLines } from '../text-file';

const DEFAULTS = 'DEFAULT';

/** Data as Python's configparser holds it: sections of text values, under keys in lower case. */
export function asSections(data: Value): Map<string, Map<string, string>> {
  if (!isDict(data)) throw new BrineError('configparser can only write a mapping of sections');
  const sections = [...data].map(([name, options]): [string, Map<string, string>] => {
    if (!isDict(options)) throw new BrineError(`the section ${repr(name)} must be a mapping`);
    return [
      oneLine(name),
      new Map([...options].map(([key, value]) => [oneLine(key).toLowerCase(), textOf(key, value)])),
    ];
  });
  return new Map(sections.sort(([one], [other]) => Number(other === DEFAULTS) - Number(one === DEFAULTS)));
}

function oneLine(name: Value): string {
  if (/[\r\n]/.test(str(name))) throw new BrineError(`the name ${repr(name)} holds a line break`);
  return str(name);
}

function textOf(key: Value, value: Value): string {
  if (value === null) throw new BrineError(`the option ${repr(key)} has no value`);
  return str(value);
}

export function dumpIni(data: Value): string {
  const sections = [...asSections(data)].map(([name, options]) => {
    const lines = [...options].map(([key, value]) => `${key} = ${value.replace(/\r\n?|\n/g, '\n\t')}\n`);
    return `[${name}]\n${lines.join('')}\n`;
  });
  return sections.join('');
}

export function parseIni(text: string, file: string): Dict {
  const sections: Dict = new Map();
  let section: Map<string, string> | undefined;
  let open: { key: string; indent: number; value: string } | undefined;
  for (const [index, line] of splitLines(text, /\r\n?|\n/).entries()) {
    const [bare, indent] = [line.trim(), line.search(/\S|$/)];
    if (/^[#;]/.test(bare)) continue;
    const header = /^\[(.+)\]/.exec(bare)?.[1];
    const delimiter = bare.search(/[=:]/);
    if (open && (bare === '' || indent > open.indent)) open.value += `\n${bare}`;
    else if (bare === '') continue;
    else if (header !== undefined && !sections.has(header)) {
      sections.set(header, (section = new Map()));
      open = undefined;
    } else {
      const key = bare.slice(0, delimiter).trim().toLowerCase();
      if (!section || header !== undefined || delimiter < 1 || section.has(key))
        throw new BrineError(`${file}:${index + 1}: this is neither a new section nor a new option in one`);
      open = { key, indent, value: bare.slice(delimiter + 1).trim() };
    }
    if (open && bare !== '') section?.set(open.key, open.value);
  }
  return sections;
}
