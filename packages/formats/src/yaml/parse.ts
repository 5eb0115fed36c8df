import { isDict, isList, type Value } from '@brine/core';
import { checkLength, type Source } from '../text';
import { DocumentBuilder, type BuiltDocument } from './builder';
import { readEvents } from './events';
import { keyIdentity } from './mapping';

export interface YamlDocument {
  readonly value: Value;
  /** Where a key of one of the document's mappings, or the item at an index of one of its lists, stands in the text. */
  readonly offsetOf: (container: Value, key: Value) => number | undefined;
}

/** YAML as Salt reads it. An empty text is null, and a file that lacks its last newline reads as if it had it. */
export function parseYaml(text: string, file: string): Value {
  return build({ text, file }, { isFragment: false }).value;
}

/** For text that is no whole file, such as the body of `load_yaml`: a block scalar at its end gains no newline. */
export function parseYamlFragment(text: string, file: string): Value {
  return build({ text, file }, { isFragment: true }).value;
}

export function parseYamlDocument(text: string, file: string): YamlDocument {
  const { value, keyOffsets, itemOffsets } = build({ text, file }, { isFragment: false });
  return {
    value,
    offsetOf(container, key) {
      if (isDict(container)) return keyOffsets.get(container)?.get(keyIdentity(key));
      return isList(container) && typeof key === 'number' ? itemOffsets.get(container)?.[key] : undefined;
    },
  };
}

function build(source: Source, { isFragment }: { isFragment: boolean }): BuiltDocument {
  checkLength(source);
  return new DocumentBuilder(source, readEvents(source), isFragment).build();
}
