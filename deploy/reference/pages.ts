import { compareText, repr } from '@brine/core';
import { nameOfParameter, plainDefault } from '@brine/functions';
import type { DeclaredFunction, DeclaredStateFunction, Documented } from '@brine/functions';

type AnyFunction = DeclaredFunction<never>;

export interface Declarations {
  readonly states: readonly DeclaredStateFunction[];
  readonly functions: readonly AnyFunction[];
  readonly runners: readonly AnyFunction[];
  /** The functions that the master answers for a state template. */
  readonly pureNames: ReadonlySet<string>;
}

interface Entry extends Documented {
  readonly aliases?: readonly string[] | undefined;
  readonly remarks: readonly (string | false | undefined)[];
}

interface Section {
  readonly title: string;
  readonly entries: readonly Entry[];
}

const GENERATED = '<!-- Written by `npm run reference` from the declarations. Edit those, not this page. -->';

const INTRODUCTION = `A page a module. Every state also takes [requisites and the global arguments](../requisites.md).
An argument that a page calls refused is one that Salt honours and Brine does not: giving it is an error, unless it is None.
A function that acts refuses \`test=True\`. [modules.md](../modules.md) has the limits and the differences from Salt.`;

/** The Markdown of each page, by file name. */
export function referencePages(declarations: Declarations): Map<string, string> {
  const sections = sectionsOf(declarations);
  const modules = [...new Set(sections.flatMap(({ entries }) => entries.map(moduleOf)))].sort(compareText);
  const within = (module: string): Section[] =>
    sections.map(({ title, entries }) => ({ title, entries: entries.filter((entry) => moduleOf(entry) === module) }));
  const overview = table(
    ['Module', ...sections.map(({ title }) => title)],
    modules.map((module) => [
      `[${code(module)}](${module}.md)`,
      ...within(module).map(({ entries }) => String(entries.length || '')),
    ]),
  );
  return new Map([
    ['README.md', page('Reference', [INTRODUCTION, overview])],
    ...modules.map((module) => [`${module}.md`, page(code(module), within(module).flatMap(describeSection))] as const),
  ]);
}

function sectionsOf({ states, functions, runners, pureNames }: Declarations): Section[] {
  const remarkOn = ({ name, onlyLooks }: AnyFunction): string =>
    pureNames.has(name) ? "The master answers a state template's call." : onlyLooks ? 'It only looks.' : 'It may act.';
  return [
    section('States', states, ({ react, alwaysActs, advice }) => [
      react && 'It reacts to `watch` and `listen`.',
      alwaysActs && 'It acts on every run, unless a guard or a requisite holds it back.',
      advice,
    ]),
    section('Execution functions', functions, (declared) => [remarkOn(declared)]),
    section('Runners', runners, () => []),
  ];
}

/** Of two declarations with one name, the later is the one in use. */
function section<T extends Documented>(
  title: string,
  all: readonly T[],
  remarksOn: (each: T) => Entry['remarks'],
): Section {
  const inUse = [...new Map(all.map((each) => [each.name, each])).values()];
  const entries = inUse.map((each) => ({ ...each, remarks: remarksOn(each) }));
  return { title, entries: entries.sort((left, right) => compareText(left.name, right.name)) };
}

function describeSection({ title, entries }: Section): string[] {
  return entries.length === 0 ? [] : [`## ${title}`, ...entries.flatMap(describeEntry)];
}

function describeEntry({ name, summary, remarks, aliases = [], parameters, refuses = [] }: Entry): string[] {
  const otherNames = aliases.length > 0 && `Also called ${aliases.map(code).join(', ')}.`;
  const rows = Object.entries(parameters).map(([key, parameter]) => {
    const usual = plainDefault(parameter);
    const fallback = usual === undefined ? '' : code(repr(usual));
    const isRequired = !parameter.fallback && !parameter.gathers;
    const { type, description } = parameter;
    return [
      code(nameOfParameter(key, parameter)),
      prose(type.label),
      isRequired ? 'required' : fallback,
      prose(description),
    ];
  });
  return [
    `### ${code(name)}`,
    prose([summary, ...remarks, otherNames].filter(Boolean).join(' ')),
    ...(rows.length > 0 ? [table(['Argument', 'Type', 'Default', 'Description'], rows)] : []),
    ...(refuses.length > 0 ? [`Refused: ${refuses.map(code).join(', ')}.`] : []),
  ];
}

function page(title: string, blocks: readonly string[]): string {
  return `${[GENERATED, `# ${title}`, ...blocks].join('\n\n')}\n`;
}

function table(headings: readonly string[], rows: readonly string[][]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

function moduleOf({ name }: Documented): string {
  return name.slice(0, name.indexOf('.'));
}

function code(text: string): string {
  return `\`${text}\``;
}

/** A description is plain text with code in backticks, so a glob's star must not start an emphasis. */
function prose(text: string): string {
  return text.replace(/`[^`]*`|[\\*<[]|\b_|_\b|\n/g, (found) =>
    found.length > 1 ? found : found === '\n' ? ' ' : `\\${found}`,
  );
}
