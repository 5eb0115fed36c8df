import { didYouMean, isBytes, isDict, isList, repr, typeName, type Value } from '@brine/core';
import { methodNames, methodOf } from '../methods/lookup';
import { Group } from './group';
import { isHashable, lookUp } from './mappings';
import { TemplateObject } from './objects';
import { codePoints } from './text';

/** `target.name`: an attribute or method, or else an item. */
export function getAttribute(target: Value, name: string): Value | undefined {
  const attribute = ownAttribute(target, name);
  return attribute === undefined ? ownItem(target, name) : attribute;
}

/** `target[key]`: an item, or else an attribute or method. */
export function getItem(target: Value, key: Value): Value | undefined {
  const item = ownItem(target, key);
  return item === undefined && typeof key === 'string' ? ownAttribute(target, key) : item;
}

export function ownAttribute(target: Value, name: string): Value | undefined {
  const attribute = target instanceof TemplateObject || target instanceof Group ? target.attribute?.(name) : undefined;
  return attribute === undefined ? methodOf(target, name) : attribute;
}

function ownItem(target: Value, key: Value): Value | undefined {
  if (isDict(target)) return typeof key === 'string' || isHashable(key) ? lookUp(target, key) : undefined;
  if (target instanceof TemplateObject) return target.item?.(key);
  const index = typeof key === 'boolean' ? Number(key) : key;
  if (typeof index !== 'number' || !Number.isInteger(index)) return undefined;
  if (typeof target === 'string') return codePoints(target).at(index);
  return isList(target) || isBytes(target) ? target.at(index) : undefined;
}

/** Why `target` gave nothing for `key`. */
export function describeMissing(target: Value, key: Value): string {
  if (target instanceof TemplateObject && target.describeMissing) return target.describeMissing(key);
  const subject = target === null ? 'None' : `this ${typeName(target)}`;
  const suggestion = typeof key === 'string' ? didYouMean(key, namesOf(target)) : '';
  if (isDict(target)) return `${subject} has no key ${repr(key)}${suggestion}`;
  return `${subject} has no ${typeof key === 'string' ? 'attribute' : 'item'} ${repr(key)}${suggestion}`;
}

function namesOf(target: Value): Iterable<string> {
  if (target instanceof TemplateObject) return target.names?.() ?? [];
  const keys = isDict(target) ? [...target.keys()].filter((key) => typeof key === 'string') : [];
  return [...keys, ...methodNames(target)];
}
