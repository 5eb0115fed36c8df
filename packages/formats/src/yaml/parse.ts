import { isDict, isList, type Value } from '@brine/core';
import { checkLength } from '../text';
import { DocumentBuilder } from './builder';
import { readEvents } from './events';
import { keyIdentity } from './mapping';

export interface YamlDocument {
  readonly value: Value;
  /** Where a key of one of the document's mappings, or the item at an index of one of its lists, stands in the text. */
  readonly offsetOf: (container: Value, key: Value) => number | undefined;
}

/** YAML as Salt reads it. An empty text is null. */
export function parseYaml(text: string, file: string): Value {
  return parseYamlDocument(text, file).value;
}

export function parseYamlDocument(text: string, file: string): YamlDocument {
  const source = { text, file };
  checkLength(source);
  const { value, keyOffsets, itemOffsets } = new DocumentBuilder(source, readEvents(source)).build();
  return {
    value,
    offsetOf(container, key) {
      if (isDict(container)) return keyOffsets.get(container)?.get(keyIdentity(key));
      return isList(container) && typeof key === 'number' ? itemOffsets.get(container)?.[key] : undefined;
    },
  };
}
