import { BrineError, isDict, isList, str, typeName, type DeclaredState, type Dict, type Value } from '@brine/core';
import { isNested } from './nested';
import { describeAbsence, isAbsence, parseReturns } from './returns';
import { readNamedFile } from './text-file';

/** A minion's states as Salt sorted them, or why Salt gave none. */
export type Lowstate = readonly DeclaredState[] | { readonly failure: string };

/** What is no argument, and the requisites whose effect Salt has already written into the states that they name. */
const SPENT = /^(state|fun|name|__\w+__|(require|watch|onchanges|onfail|prereq|use)_in|use|prerequired)$/;
const HOW = "the output of salt '*' state.show_lowstate --out=json";

export function readLowstates(path: string): Map<string, Lowstate> {
  const text = readNamedFile(path, 'the lowstate');
  if (isNested(text) || /^\S.*:\r?\n {4}\|_/.test(text))
    throw new BrineError(`${path} is in Salt's default layout, which keeps no types; it must be ${HOW}`);
  return new Map(Array.from(parseReturns(text, path), ([id, value]) => [id, lowstateOf(value, id, path)]));
}

function lowstateOf(value: Value, id: string, path: string): Lowstate {
  if (isAbsence(value)) return { failure: describeAbsence(value) };
  if (!isList(value))
    throw new BrineError(`${path} must be ${HOW}, but has a ${typeName(value)} for '${id}' and no list`);
  // Later lines may quote the rendered text, and so secrets that nothing here knows.
  const [complaint] = value.filter((item) => typeof item === 'string');
  if (complaint !== undefined) return { failure: describeAbsence(complaint) };
  return value.map((chunk, index) => {
    if (isDict(chunk) && ['state', 'fun', '__id__'].every((key) => chunk.has(key))) return stateOf(chunk, path);
    throw new BrineError(`${path} must be ${HOW}, but entry ${index + 1} for '${id}' lacks state, fun or __id__`);
  });
}

function stateOf(chunk: Dict, file: string): DeclaredState {
  const textAt = (key: string, usual = ''): string => str(chunk.get(key) ?? usual);
  return {
    ...{ id: textAt('__id__'), module: textAt('state'), fun: textAt('fun'), name: chunk.get('name') ?? null },
    ...{ sls: textAt('__sls__'), saltenv: textAt('__env__', 'base'), place: { file, line: 1 } },
    args: new Map([...chunk].filter(([key]) => !SPENT.test(str(key)))),
  };
}
