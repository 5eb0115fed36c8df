import { isDict, isList, repr, str, typeName, type Dict, type Value } from '@brine/core';
import type { SlsFile, Spot } from '../sls/sls-file';

/** What one ID says to one state module. */
export interface Part {
  readonly module: string;
  /** The function's name, and mappings of arguments. The list is the compile's own; what it holds is never changed. */
  readonly items: Value[];
  readonly file: SlsFile;
  readonly spot: Spot;
  /** Its number in the order written, if it has no `order` of its own. */
  autoOrder?: number;
}

/** One ID with all that is written under it, in a file or in its `extend`. */
export interface Declaration {
  readonly id: string;
  readonly sls: string;
  readonly saltenv: string;
  readonly parts: Map<string, Part>;
  readonly file: SlsFile;
  readonly spot: Spot;
}

/** Reads the entry `key` of `declarations`, in any of its forms. Throws a `BrineError` if it is malformed. */
export function readDeclaration(file: SlsFile, declarations: Dict, key: Value): Declaration {
  const spot: Spot = [declarations, key];
  if (typeof key !== 'string') {
    throw file.fault(`the ID ${repr(key)} is read as a value of type ${typeName(key)}; put it in quotes`, spot);
  }
  if (key.startsWith('\u00a0'))
    throw file.fault('no-break spaces indent this line, and YAML allows only plain ones', spot);
  const body = declarations.get(key) ?? null;
  const { sls, saltenv } = file.source;
  if (typeof body === 'string' && body.includes('.')) {
    const part = partOf(body, [], file, spot);
    return { id: key, sls, saltenv, parts: new Map([[part.module, part]]), file, spot };
  }
  if (!isDict(body)) {
    const found = body === null ? 'nothing' : isList(body) ? 'a list' : repr(body);
    throw file.fault(`the ID '${key}' must hold a state function such as 'pkg.installed', but holds ${found}`, spot);
  }
  const origin = { sls: str(body.get('__sls__') ?? sls), saltenv: str(body.get('__env__') ?? saltenv) };
  return { id: key, ...origin, parts: readParts(file, key, body), file, spot };
}

function readParts(file: SlsFile, id: string, body: Dict): Map<string, Part> {
  const parts = new Map<string, Part>();
  const keys = [...body.keys()].filter((key) => !str(key).startsWith('__'));
  // In Salt, `service:` with its function in the list runs before a `pkg.installed:` that is written above it.
  if (keys.length > 1) keys.sort((left, right) => Number(str(left).includes('.')) - Number(str(right).includes('.')));
  for (const key of keys) {
    const [heading, items] = [str(key), body.get(key) ?? null];
    const spot: Spot = [body, key];
    if (items === null) {
      throw file.fault(`'${heading}' of the ID '${id}' has a colon but no arguments; drop the colon or add []`, spot);
    }
    if (!isList(items)) {
      throw file.fault(`the arguments of '${heading}' in the ID '${id}' must be a list, each after a dash`, spot);
    }
    const part = partOf(heading, items, file, spot);
    if (parts.has(part.module)) {
      throw file.fault(`the ID '${id}' has two states of the module '${part.module}'; give each its own ID`, spot);
    }
    parts.set(part.module, part);
  }
  return parts;
}

function partOf(heading: string, items: readonly Value[], file: SlsFile, spot: Spot): Part {
  const [module = '', fun] = heading.split('.');
  return { module, items: fun === undefined ? [...items] : [...items, fun], file, spot };
}

/** The key that an item such as `- mode: 644` goes by. */
export function argumentName(item: Value): Value | undefined {
  if (isDict(item)) for (const key of item.keys()) return key;
  return undefined;
}
