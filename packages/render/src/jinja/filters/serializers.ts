import { andThen, BrineError, isDict, isList, isTruthy, str, type Awaitable, type Value } from '@brine/core';
import { dumpJson, dumpYaml, parseJson, parseYamlFragment, TextError, type JsonOptions } from '@brine/formats';
import {
  asInteger,
  asString,
  checkPrintedSize,
  defined,
  iterate,
  prettyPrint,
  TemplateObject,
  wrongType,
} from '@brine/jinja';
import { quoteLine } from '../../rendered-text';
import { inYamlOrder } from '../key-order';
import { blamingUndefined } from '../undefined';
import { asMapping, type Filters } from './arguments';
import { toXml } from './xml';

export const serializerFilters: Filters = {
  json: [
    'sort_keys? indent?',
    (value, [sortKeys = true, indent]) =>
      toJson(value, { ensureAscii: false, sortKeys: isTruthy(sortKeys), indent: asIndent(indent) }),
  ],
  tojson: [
    'indent? sort_keys? ensure_ascii? separators?',
    (value, [indent, sortKeys = false, ensureAscii = true, separators = null]) => {
      const [comma, colon] = separators === null ? [] : iterate(separators);
      const options: JsonOptions = {
        indent: asIndent(indent),
        sortKeys: isTruthy(sortKeys),
        ensureAscii: isTruthy(ensureAscii),
        separators: separators === null ? undefined : [asString(comma), asString(colon)],
      };
      return andThen(toJson(value, options), safeInHtml);
    },
  ],
  yaml: ['flow_style?', (value, [flow = true]) => toYaml(value, flow)],
  dict_to_sls_yaml_params: [
    'flow_style?',
    (value, [flow = false]) =>
      toYaml(
        Array.from(asMapping(value), (entry) => new Map([entry])),
        flow,
      ),
  ],
  python: ['', (value) => prettyPrint(defined(value))],
  xml: ['', toXml],
  yaml_dquote: ['', (value) => doubleQuoted(str(value))],
  yaml_squote: ['', (value) => `'${str(value).replaceAll("'", "''").replace(/\n+/g, '\n$&')}'`],
  yaml_encode: ['', encodeScalar],
  load_yaml: ['', (value) => load('load_yaml', parseYamlFragment, value)],
  load_json: ['', (value) => load('load_json', parseJson, value)],
  load_text: ['', (value) => (value instanceof TemplateObject ? value.str() : value)],
};

function asIndent(indent: Value = null): JsonOptions['indent'] {
  return indent === null || typeof indent === 'string' ? indent : asInteger(indent);
}

function toJson(value: Value, options: JsonOptions): Awaitable<string> {
  checkPrintedSize(value);
  return blamingUndefined(value, () => dumpJson(value, options));
}

function safeInHtml(json: string): string {
  return json.replace(/[<>&']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function toYaml(value: Value, flow: Value): string {
  checkPrintedSize(value);
  return dumpYaml(inYamlOrder(value), { flow: flow === null ? null : isTruthy(flow) }).trim();
}

/** The dumper has no choice but double quotes for text with a tab, so one is put in front and taken out again. */
function doubleQuoted(text: string): string {
  return `"${dumpYaml(`\t${text}`, { width: -1, allowUnicode: false }).slice('"\\t'.length, -1)}`;
}

function encodeScalar(value: Value): string {
  if (isList(value) || isDict(value)) throw wrongType('a scalar', value);
  return typeof value === 'string' ? doubleQuoted(value) : toYaml(defined(value), true);
}

/** The text was computed, so a fault in it is placed at the filter, with the line at fault beneath. */
function load(filter: string, parse: (text: string, file: string) => Value, value: Value): Value {
  try {
    return parse(value instanceof TemplateObject ? value.str() : asString(value), filter);
  } catch (cause) {
    if (!(cause instanceof TextError)) throw cause;
    const error = new BrineError(`${filter} cannot read its text: ${cause.message}`, { cause });
    error.trail.push(...quoteLine(`line ${cause.place?.line ?? 1} of that text is`, cause));
    throw error;
  }
}
