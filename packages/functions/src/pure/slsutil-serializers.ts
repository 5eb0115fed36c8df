import { BrineError, type Dict, type Value } from '@brine/core';
import { decodeText, dumpJson, dumpYaml, parseJson, parseYaml } from '@brine/formats';
import { bindArguments } from '../declare/bind';
import { definePure } from '../declare/define';
import {
  anything,
  either,
  flag,
  integer,
  listOf,
  oneOf,
  optional,
  otherNamed,
  required,
  text,
} from '../declare/parameters';
import { textOrBytes } from './shared/types';

const serializerParameter = required(oneOf('json', 'yaml'), 'The format.');

const jsonOptions = {
  name: 'the json serializer',
  parameters: {
    indent: optional(either(integer, text), 'The spaces or text for each level.'),
    sort_keys: optional(flag, 'Whether to sort the keys.', false),
    ensure_ascii: optional(flag, 'Whether to escape all that is not ASCII.', false),
    separators: optional(listOf(text), 'What goes between items, and what between a key and its value.'),
  },
};

const yamlOptions = {
  name: 'the yaml serializer',
  parameters: {
    default_flow_style: optional(flag, 'Brackets everywhere or nowhere, and not only around scalars.'),
    sort_keys: optional(flag, 'Whether to sort the keys.', true),
    indent: optional(integer, 'The spaces for each level.'),
    width: optional(integer, 'The column past which lines fold.'),
    allow_unicode: optional(flag, 'Whether to leave what is not ASCII unescaped.', false),
    explicit_start: optional(flag, 'Whether to begin with `---`.', false),
    explicit_end: optional(flag, 'Whether to end with `...`.', false),
  },
};

function toJson(value: Value, options: Dict): string {
  const { indent, sort_keys, ensure_ascii, separators } = bindArguments(jsonOptions, [], options);
  if (separators && separators.length !== 2) throw new BrineError("the json serializer takes two 'separators'");
  const [comma = '', colon = ''] = separators ?? [];
  return dumpJson(value, {
    indent,
    sortKeys: sort_keys,
    ensureAscii: ensure_ascii,
    separators: separators && [comma, colon],
  });
}

function toYaml(value: Value, options: Dict): string {
  const args = bindArguments(yamlOptions, [], options);
  const document = dumpYaml(value, {
    flow: args.default_flow_style,
    sortKeys: args.sort_keys,
    indent: args.indent,
    width: args.width,
    allowUnicode: args.allow_unicode,
    explicitStart: args.explicit_start,
    explicitEnd: args.explicit_end,
  });
  return document.replace(/\n(\.\.\.\n)?$/, '');
}

export const slsutilSerializerFunctions = [
  definePure({
    name: 'slsutil.serialize',
    summary: 'Writes a value as JSON or YAML.',
    parameters: {
      serializer: serializerParameter,
      obj: required(anything, 'The value.'),
      options: otherNamed("The format's options, such as `indent`, `sort_keys` and `default_flow_style`."),
    },
    run: ({ serializer, obj, options }) => (serializer === 'json' ? toJson : toYaml)(obj, options),
  }),
  definePure({
    name: 'slsutil.deserialize',
    summary: 'Reads a value from JSON or YAML.',
    parameters: { serializer: serializerParameter, stream_or_string: required(textOrBytes, 'What to read.') },
    run({ serializer, stream_or_string: input }) {
      const written = typeof input === 'string' ? input : decodeText(input, '<string>');
      return (serializer === 'json' ? parseJson : parseYaml)(written, '<string>');
    },
  }),
];
