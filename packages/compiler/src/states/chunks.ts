import { describeError, isDict, isList, repr, type Dict, type Value } from '@brine/core';
import type { Faults } from '../sls/faults';
import type { Declaration, Part } from './declaration';

/** One state function for one name: Salt's "low chunk". */
export interface Chunk {
  readonly declaration: Declaration;
  readonly part: Part;
  readonly fun: string;
  readonly name: Value;
  readonly args: Dict;
  /** Its position in `names`, from 1, or 0 if it does not come from there. */
  readonly nameNumber: number;
}

/** The states that declarations stand for, as written. A malformed one is noted in `faults`. */
export function chunksOf(declarations: Iterable<Declaration>, faults: Faults, warnings: string[] = []): Chunk[] {
  return [...declarations].flatMap((declaration) =>
    [...declaration.parts.values()].flatMap((part) => {
      if (!isStrayRequisite(part)) return faults.attempt(() => expandPart(declaration, part)) ?? [];
      const message = `'${part.module}' has no effect here; put it in the list of a state function, after a dash`;
      warnings.push(describeError(part.file.fault(message, part.spot)));
      return [];
    }),
  );
}

/** Salt passes over a `require` or `watch` that stands beside the function, where a module would. */
function isStrayRequisite({ module, items }: Part): boolean {
  return (module === 'require' || module === 'watch') && !items.some((item) => typeof item === 'string');
}

function expandPart(declaration: Declaration, part: Part): Chunk[] {
  const fun = functionOf(declaration, part);
  const args: Dict = new Map();
  const names = new Map<string, { readonly list: Value[]; readonly index: number }>();
  let name = declaration.id;
  for (const item of part.items) {
    if (!isDict(item)) continue;
    checkIndentation(declaration, part, item);
    for (const [key, value] of item) {
      if (key === 'name') name = typeof value === 'string' ? value : declaration.id;
      else if (key === 'names') {
        if (!isList(value)) throw part.file.fault(`'names' of the ID '${declaration.id}' must be a list`, [item, key]);
        for (const [index, entry] of value.entries()) {
          if (!names.has(repr(entry))) names.set(repr(entry), { list: value, index });
        }
      } else if (key !== 'state' && key !== 'fun') args.set(key, value);
    }
  }
  const chunk = { declaration, part, fun, name, args, nameNumber: 0 };
  if (names.size === 0) return [chunk];
  return Array.from(names.values(), ({ list, index }, position) => ({
    ...forName(chunk, list, index),
    nameNumber: position + 1,
  }));
}

function functionOf({ id }: Declaration, { module, items, file, spot }: Part): string {
  const words = items.filter((item) => typeof item === 'string');
  const phrase = words.find((word) => word.trim().includes(' '));
  if (phrase !== undefined) {
    throw file.fault(`'${phrase}' in the ID '${id}' is no function; is it an argument that lacks its colon?`, spot);
  }
  const [fun] = words;
  if (fun === undefined) throw file.fault(`the ID '${id}' names the module '${module}' but no function of it`, spot);
  if (words.length === 1) return fun;
  throw file.fault(`the ID '${id}' names more than one function of '${module}': ${words.join(', ')}`, spot);
}

/** A second key beside a requisite is nearly always an entry of its list that has slipped to the left. */
function checkIndentation({ id }: Declaration, { file }: Part, item: Dict): void {
  if (item.size < 2) return;
  const [first, second = null] = item.keys();
  if (first !== 'require' && first !== 'watch' && first !== 'prereq' && first !== 'onchanges') return;
  throw file.fault(`${repr(second)} stands beside '${first}' in the ID '${id}'; it needs a dash`, [item, second]);
}

/** An entry of `names` is a name, or a name with a list of its own arguments. */
function forName(chunk: Chunk, list: readonly Value[], index: number): Chunk {
  const entry = list[index] ?? null;
  const args = new Map(chunk.args);
  if (!isDict(entry)) return { ...chunk, name: entry, args };
  const [name, own] = [...entry][0] ?? [];
  if (name === undefined || !isList(own) || !own.every(isDict)) {
    throw chunk.part.file.fault("an entry of 'names' must be a name, or a name with a list of arguments", [
      list,
      index,
    ]);
  }
  for (const [key, value] of own.flatMap((item) => [...item])) args.set(key, value);
  const renamed = args.get('name') ?? name;
  args.delete('name');
  return { ...chunk, name: renamed, args };
}
