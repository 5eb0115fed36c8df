import { isDict, isList, str, type Value } from '@brine/core';
import { dumpJson, dumpYaml } from '@brine/formats';
import { writeHighstate } from './highstate/runs';
import { writeKeys } from './keys';
import { writeNested } from './nested';
import type { OutputOptions } from './options';
import { Page } from './page';
import { prettyLiteral } from './pretty';
import { printable, printableJson, printableLine, printableLines } from './printable';

export const OUTPUTTERS = [
  'nested',
  'highstate',
  'json',
  'yaml',
  'txt',
  'quiet',
  'newline_values_only',
  'key',
  'raw',
  'pprint',
] as const;

export type Outputter = (typeof OUTPUTTERS)[number];

const FORMATTERS: Record<Outputter, (data: Value, options: OutputOptions) => string> = {
  nested: (data, { color }) => onPage(color, (page) => writeNested(page, data)),
  highstate: (data, options) => onPage(options.color, (page) => writeHighstate(page, data, options)),
  json: (data, { indent = 4 }) =>
    `${printableJson(dumpJson(data, { indent: indent < 0 ? null : indent, ensureAscii: false }))}\n`,
  yaml: (data, { indent = 2 }) => yamlText(data, indent),
  txt: (data) => joinLines(labelledLines(data)),
  quiet: () => '',
  newline_values_only: (data) => joinLines(bareValues(data).map((value) => printable(str(value)))),
  key: (data, { color }) => onPage(color, (page) => writeKeys(page, data)),
  raw: (data) => `${printable(str(data))}\n`,
  pprint: (data) => `${prettyLiteral(data)}\n`,
};

/** `data` is usually a mapping from minion id to that minion's value. The text ends in a newline unless it is empty. */
export function formatOutput(outputter: Outputter, data: Value, options: OutputOptions): string {
  return FORMATTERS[outputter](data, options);
}

function onPage(inColor: boolean, write: (page: Page) => void): string {
  const page = new Page(inColor);
  write(page);
  return page.text;
}

function yamlText(data: Value, indent: number): string {
  const style = { flow: indent < 0, indent, sortKeys: true };
  const text = dumpYaml(data, style);
  // YAML escapes control characters, but not the marks that reorder text.
  return printable(text) === text ? text : dumpYaml(data, { ...style, allowUnicode: false });
}

function labelledLines(data: Value): string[] {
  if (!isDict(data)) return printableLines(typeof data === 'string' ? data : prettyLiteral(data));
  return [...data].flatMap(([id, value]) =>
    printableLines(str(value)).map((line) => `${printableLine(str(id))}: ${line}`),
  );
}

function bareValues(data: Value): Value[] {
  return (isDict(data) ? [...data.values()] : [data]).flatMap((value) => (isList(value) ? value : [value]));
}

function joinLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
