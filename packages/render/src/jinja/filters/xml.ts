import { BrineError, isDict, isList, str, type Value } from '@brine/core';
import { checkPrintedSize, defined } from '@brine/jinja';
import { asMapping } from './arguments';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Salt's `xml`: in a mapping, scalars become attributes and collections become children. A list repeats its tag. */
export function toXml(value: Value): string {
  checkPrintedSize(value);
  const [root, ...others] = asMapping(value);
  if (!root || others.length > 0 || isList(root[1]))
    throw new BrineError('xml needs a mapping with one key, for the one root element');
  return `<?xml version="1.0" ?>\n${element(root[0], root[1], '')}`;
}

function element(name: Value, content: Value, margin: string): string {
  if (isList(content)) return content.map((item) => element(name, item, margin)).join('');
  const tag = asName(name);
  if (!isDict(content)) {
    const text = escaped(content);
    return text === '' ? `${margin}<${tag}/>\n` : `${margin}<${tag}>${text}</${tag}>\n`;
  }
  let [attributes, children] = ['', ''];
  for (const [key, item] of content) {
    if (isList(item) || isDict(item)) children += element(key, item, `${margin} `);
    else attributes += ` ${asName(key)}="${escaped(item)}"`;
  }
  return `${margin}<${tag}${attributes}${children === '' ? '/>' : `>\n${children}${margin}</${tag}>`}\n`;
}

function asName(name: Value): string {
  const text = str(name);
  if (!/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(text)) throw new BrineError(`'${text}' cannot be a name in XML`);
  return text;
}

function escaped(value: Value): string {
  return str(defined(value)).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}
