import { BrineError, isBytes, isDict, isTruthy, repr, type Value } from '@brine/core';
import { dumpJson } from '@brine/formats';
import { splitOnSpace } from '../methods/splitting';
import type { Frame } from '../runtime/frame';
import { asInteger, asString, wrongType, type Bound, type Definitions } from '../values/arguments';
import { isIterable, iterate } from '../values/iteration';
import { escapedText, escapeHtml, safeIf } from '../values/markup';
import { checkPrintedSize, toText } from '../values/printing';
import { defined, Undefined } from '../values/undefined';
import { urlize } from './urlize';

export const HTML_FILTERS: Definitions<Value, Value, Frame> = {
  safe: ['', givingHtml(toText)],
  escape: ['', givingHtml(escapedText)],
  e: ['', givingHtml(escapedText)],
  forceescape: ['', givingHtml((value) => escapeHtml(toText(value)))],
  tojson: ['indent?', givingHtml(toJson)],
  xmlattr: ['autospace?', givingHtml(xmlAttributes)],
  urlize: ['trim_url_limit? nofollow? target? rel? extra_schemes?', givingHtml(urlize)],
  striptags: ['', stripTags],
  urlencode: ['', urlEncode],
};

const NAMED_ENTITIES = new Map(
  Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0', copy: '©', reg: '®' }),
);

function givingHtml(make: (value: Value, args: Bound) => string) {
  return (value: Value, args: Bound, { autoescape }: Frame) => safeIf(autoescape, make(value, args));
}

function toJson(value: Value, [indent = null]: Bound): string {
  checkPrintedSize(defined(value));
  const step = indent === null || typeof indent === 'string' ? indent : asInteger(indent);
  const json = dumpJson(value, { sortKeys: true, indent: step });
  return json.replace(/[<>&']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function xmlAttributes(value: Value, [leadingSpace = true]: Bound): string {
  if (!isDict(value)) throw wrongType('a mapping', value);
  const attributes = [...value]
    .filter(([, item]) => item !== null && !(item instanceof Undefined))
    .map(([key, item]) => {
      if (/[\s/>=]/.test(asString(key))) throw new BrineError(`${repr(key)} cannot be the name of an attribute`);
      return `${escapedText(key)}="${escapedText(item)}"`;
    });
  return (isTruthy(leadingSpace) && attributes.length > 0 ? ' ' : '') + attributes.join(' ');
}

function stripTags(value: Value): string {
  const bare = withoutSpans(withoutSpans(toText(value), '<!--', '-->'), '<', '>');
  return splitOnSpace(bare, -1)
    .join(' ')
    .replace(/&(#?\w+);/g, (entity, name: string) => {
      const code = name.startsWith('#') ? Number(`0${name.slice(1)}`) : NaN;
      return code <= 0x10ffff ? String.fromCodePoint(code) : (NAMED_ENTITIES.get(name) ?? entity);
    });
}

function withoutSpans(text: string, opener: string, closer: string): string {
  let kept = '';
  let position = 0;
  while (true) {
    const start = text.indexOf(opener, position);
    const end = start < 0 ? -1 : text.indexOf(closer, start);
    if (end < 0) return kept + text.slice(position);
    kept += text.slice(position, start);
    position = end + closer.length;
  }
}

function urlEncode(value: Value): string {
  if (typeof value === 'string' || !isIterable(value)) return percentEncoded(value).replaceAll('%2F', '/');
  const pairs = isDict(value) ? [...value] : iterate(value).map(iterate);
  if (pairs.some((pair) => pair.length !== 2)) throw new BrineError('urlencode needs a string, a mapping or pairs');
  return pairs
    .map((pair) => pair.map(percentEncoded).join('='))
    .join('&')
    .replaceAll('%20', '+');
}

function percentEncoded(value: Value): string {
  const bytes = isBytes(value) ? Buffer.from(value) : Buffer.from(toText(value));
  return bytes
    .toString('latin1')
    .replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}
