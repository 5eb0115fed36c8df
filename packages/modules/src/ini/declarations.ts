import { dict, isDict, isList, str, type Dict, type Value } from '@brine/core';
import {
  defineHost,
  defineQuery,
  defineState,
  flag,
  mapping,
  oneOrMore,
  optional,
  required,
  text,
} from '@brine/functions';
import type { DeclaredStateFunction, HostContext, HostFunction, ValueType } from '@brine/functions';
import { applyNow, readTextFile } from '../file/edit';
import type { IniDocument } from './document';
import { planIni, readIni, removeOptions, removeSections, setOptions, TOP } from './edits';

const path = required(text, 'The path of the file.');
const separator = optional(text, 'What stands between a name and its value.', '=');
const options = optional(
  mapping,
  'Options by name within sections by name. One outside a section comes before them all.',
  dict(),
);
const section = optional(text, 'The section. None is what comes before them all.', TOP);
const option = required(text, 'The name of the option.');

const names: ValueType<string[]> = {
  label: 'a list of names',
  read: (value) => oneOrMore(text).read(isDict(value) ? [...value.keys()] : value),
};
const sectionNames = optional(names, 'The names of the sections.', []);

function removeAll(ini: IniDocument, sections: Dict): Dict {
  const present = new Set(ini.sections);
  const changes = dict();
  for (const [key, listed] of sections) {
    const name = str(key);
    const isSection = isList(listed) || isDict(listed) || present.has(name);
    const removed = isSection ? removeOptions(ini, name, names.read(listed) ?? []) : removeOptions(ini, TOP, [name]);
    if (removed.size > 0) changes.set(name, isSection ? removed : (removed.get(name) ?? null));
  }
  return changes;
}

export const iniStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'ini.options_present',
    summary: 'Keeps options of an INI file at the given values.',
    parameters: {
      name: path,
      sections: options,
      separator,
      strict: optional(flag, 'Whether other options go, from the given sections and from before them all.', false),
    },
    plan: (args, context) =>
      planIni(args.name, args.separator, context, (ini) => setOptions(ini, args.sections, args.strict)),
  }),
  defineState({
    name: 'ini.options_absent',
    summary: 'Keeps options out of an INI file.',
    parameters: {
      name: path,
      sections: optional(
        mapping,
        'A list of options for each section. A name with no list is an option before them all.',
        dict(),
      ),
      separator,
    },
    plan: (args, context) => planIni(args.name, args.separator, context, (ini) => removeAll(ini, args.sections)),
  }),
  defineState({
    name: 'ini.sections_present',
    summary: 'Keeps sections in an INI file. A new one is empty.',
    parameters: { name: path, sections: sectionNames, separator },
    plan: (args, context) =>
      planIni(args.name, args.separator, context, (ini) =>
        setOptions(ini, new Map(args.sections.map((name) => [name, dict()]))),
      ),
  }),
  defineState({
    name: 'ini.sections_absent',
    summary: 'Keeps sections, with their options, out of an INI file.',
    parameters: { name: path, sections: sectionNames, separator },
    plan: (args, context) => planIni(args.name, args.separator, context, (ini) => removeSections(ini, args.sections)),
  }),
];

interface Place {
  readonly file_name: string;
  readonly separator: string;
}

const refuses = ['encoding'];

async function read(place: Place): Promise<IniDocument> {
  return readIni(await readTextFile(place.file_name), place.separator);
}

async function change(place: Place, context: HostContext, edit: (ini: IniDocument) => Dict): Promise<Dict> {
  return (await applyNow(await planIni(place.file_name, place.separator, context, edit), context)).changes;
}

export const iniFunctions: readonly HostFunction[] = [
  defineQuery({
    name: 'ini.get_ini',
    summary: 'Returns all the sections and options of an INI file.',
    parameters: { file_name: path, separator },
    refuses,
    async run(args) {
      const ini = await read(args);
      return new Map<Value, Value>([
        ...ini.options(TOP),
        ...ini.sections.map((name): [Value, Value] => [name, ini.options(name)]),
      ]);
    },
  }),
  defineQuery({
    name: 'ini.get_section',
    summary: 'Returns the options of one section of an INI file.',
    parameters: { file_name: path, section, separator },
    refuses,
    run: async (args) => (await read(args)).options(args.section),
  }),
  defineQuery({
    name: 'ini.get_option',
    summary: 'Returns the value of one option of an INI file, or None.',
    parameters: { file_name: path, section, option, separator },
    refuses,
    run: async (args) => (await read(args)).options(args.section).get(args.option) ?? null,
  }),
  defineHost({
    name: 'ini.set_option',
    summary: 'Sets options of an INI file, and returns what changed.',
    parameters: { file_name: path, sections: options, separator },
    refuses,
    run: (args, context) => change(args, context, (ini) => setOptions(ini, args.sections)),
  }),
  defineHost({
    name: 'ini.remove_option',
    summary: 'Removes an option from an INI file, and returns its value or None.',
    parameters: { file_name: path, section, option, separator },
    refuses,
    run: async (args, context) =>
      (await change(args, context, (ini) => removeOptions(ini, args.section, [args.option]))).get(args.option) ?? null,
  }),
  defineHost({
    name: 'ini.remove_section',
    summary: 'Removes a section from an INI file, and returns its options or None.',
    parameters: { file_name: path, section: required(text, 'The section.'), separator },
    refuses,
    run: async (args, context) =>
      (await change(args, context, (ini) => removeSections(ini, [args.section]))).get(args.section) ?? null,
  }),
];
