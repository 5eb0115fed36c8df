import { BrineError, dict, equals, isDict, isList, merged, traverse, type Dict, type Value } from '@brine/core';
import { decodeText } from '@brine/formats';
import { anything, bindArguments, defineState, flag, oneOf, optional, text } from '@brine/functions';
import type { Arguments, PlanContext, ValueType } from '@brine/functions';
import { fileAt } from '../host/paths';
import { readBounded } from '../host/read';
import { inAnyCase } from './choices';
import { filePath } from './editing';
import { encodeText, encodingParameters } from './encoding';
import { octalMode } from './mode';
import { findSerializer, SERIALIZERS, type Serializer } from './serializers';
import { findTarget, notToBeCreated, planPermissions, planWholeFile, wholeFileParameters } from './whole-file';

const format = inAnyCase(oneOf(...SERIALIZERS));

const options: ValueType<Dict> = {
  label: 'a mapping, or a list of mappings',
  read(value) {
    const parts = isList(value) ? [...value] : [value];
    return parts.every(isDict) ? new Map(parts.flatMap((part) => [...part])) : undefined;
  },
};

const parameters = {
  name: filePath,
  dataset: optional(anything, 'The data.', null),
  dataset_pillar: optional(text, 'The pillar key that holds the data.', ''),
  serializer: optional(format, 'The format. By default it is yaml.'),
  formatter: optional(format, 'An older name for serializer.'),
  serializer_opts: optional(options, 'Options for yaml or json, as slsutil.serialize takes them.'),
  merge_if_exists: optional(flag, "Whether to merge the data into the file's own. Its comments are lost.", false),
  ...wholeFileParameters,
  mode: optional(octalMode, "The file's mode."),
  ...encodingParameters,
};

type Serialization = Arguments<typeof parameters>;

export const serialize = defineState({
  name: 'file.serialize',
  summary: 'Keeps data in a file, as YAML, JSON, TOML, INI or a Python literal.',
  parameters,
  refuses: ['deserializer_opts'],
  async plan(args, context) {
    const target = await findTarget(args, context);
    if (!target) return notToBeCreated(args.name);
    const serializer = await serializerOf(args, context);
    const given = datasetOf(args, context);
    const dataset = serializer.normalize?.(given) ?? given;
    if (target.present) context.foresight.relyOn(target.path);
    const old = args.merge_if_exists ? await readData(target.path, serializer) : undefined;
    const data = old ? mergedInto(old, dataset) : dataset;
    if (old && target.present && equals(old, data)) return planPermissions(target, target.present, args.name);
    const diff = old && isDict(data) ? differences(old, data) : undefined;
    return planWholeFile(target, encodeText(`${await serializer.dump(data)}\n`, args), args, context, { diff });
  },
});

/** What the state writes where there is no file to merge into. */
export async function serializedAlone(written: Dict, context: PlanContext): Promise<Uint8Array> {
  const args = bindArguments({ name: serialize.name, parameters }, [], written);
  const serializer = await serializerOf(args, context);
  const given = datasetOf(args, context);
  return encodeText(`${await serializer.dump(serializer.normalize?.(given) ?? given)}\n`, args);
}

function serializerOf(args: Serialization, { functions }: PlanContext): Promise<Serializer> {
  const { serializer, formatter, serializer_opts = dict(), encoding } = args;
  if (serializer && formatter) throw new BrineError('only one of serializer and formatter can be given');
  const settings = { options: serializer_opts, isEncoded: encoding !== undefined };
  return findSerializer(serializer ?? formatter ?? 'yaml', settings, functions);
}

function datasetOf({ dataset, dataset_pillar }: Serialization, { pillar }: PlanContext): Value {
  if ((dataset === null) === (dataset_pillar === ''))
    throw new BrineError('one of dataset and dataset_pillar must be given, and not both');
  const data = dataset ?? traverse(pillar, dataset_pillar) ?? null;
  if (data === null) throw new BrineError(`the pillar key ${dataset_pillar} does not exist, or is None`);
  return data;
}

/** Undefined for a file that is missing or holds nothing. */
async function readData(path: string, { parse }: Serializer): Promise<Dict | undefined> {
  if (!parse) throw new BrineError('this serializer cannot read a file, which merge_if_exists needs');
  const written = fileAt(path) ? decodeText(await readBounded(path), path) : '';
  const data = written.trim() === '' ? null : parse(written, path);
  if (data !== null && !isDict(data)) throw new BrineError(`${path} holds no mapping to merge into`);
  return data ?? undefined;
}

function mergedInto(old: Dict, dataset: Value): Dict {
  if (!isDict(dataset)) throw new BrineError('only a mapping can be merged into a file');
  return merged(old, dataset);
}

/** Each value that a merge adds or changes, under its keys, in Salt's form. */
function differences(old: Dict, data: Dict): Dict {
  const changed = [...data].flatMap(([key, value]): [Value, Value][] => {
    const before = old.get(key);
    if (before !== undefined && equals(before, value)) return [];
    if (before !== undefined && isDict(before) && isDict(value)) return [[key, differences(before, value)]];
    return [[key, dict({ new: value, old: before === undefined ? '<_null_>' : before })]];
  });
  return new Map(changed);
}
