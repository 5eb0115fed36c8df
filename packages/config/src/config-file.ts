import { lstatSync, readFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { BrineError, errorCode, isDict, typeName, type Dict, type Place, type Value } from '@brine/core';
import { decodeText, parseYamlDocument, placeAt } from '@brine/formats';

export interface ConfigFile {
  readonly path: string;
  readonly values: Dict;
  /** Where `key` is written, in `values` or in a list or mapping inside it. */
  placeOf(container: Dict | Value[], key: Value): Place | undefined;
}

/** A YAML file of names and values, or undefined if there is no such file. */
export function readConfigFile(path: string): ConfigFile | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const document = parseQuietly(text, path);
  const values = document.value ?? new Map<Value, Value>();
  if (!isDict(values)) {
    throw new BrineError(`expected lines such as 'name: value', but the file holds a ${typeName(values)}`, {
      place: placeAt(text, Math.max(text.search(/^[ \t]*[^\s#]/m), 0), path),
    });
  }
  return {
    path,
    values,
    placeOf(container, key) {
      const offset = document.offsetOf(container, key);
      return offset === undefined ? undefined : placeAt(text, offset, path);
    },
  };
}

/** A password with a `@` or `: ` in it is a common cause of a syntax error, which must not then quote it. */
function parseQuietly(text: string, path: string) {
  try {
    return parseYamlDocument(text, path);
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    const secret = /(?:pass(?:word|phrase)['"]?\s*[:=]|:\/\/(?=.*@))(.*)/.exec(error.sourceLine ?? '')?.[1];
    if (secret === undefined) throw error;
    const isQuoted = secret.match(/\w{4,}/g)?.some((word) => error.message.includes(word));
    const message = isQuoted ? 'this line cannot be read; a value with special characters needs quotes' : error.message;
    throw new BrineError(message, { place: error.place });
  }
}

export function readText(path: string): string | undefined {
  const bytes = readIfPresent(path, () => readFileSync(path));
  if (bytes) return decodeText(bytes, path);
  if (isPresent(path)) throw new BrineError(`cannot read ${path}: it is a link to nothing`);
  return undefined;
}

export function isPresent(path: string): boolean {
  return readIfPresent(path, () => lstatSync(path)) !== undefined;
}

/** Only absence means "use the defaults": a file that is there but cannot be read may hold a restriction. */
export function readIfPresent<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw fileError(`cannot read ${path}`, error);
  }
}

export function fileError(attempt: string, cause: unknown): BrineError {
  const code = errorCode(cause);
  const known = [...getSystemErrorMap().values()].find(([name]) => name === code);
  return new BrineError(`${attempt}: ${known?.[1] ?? String(cause)}`, { cause });
}
