import { basename, dirname, join } from 'node:path';
import { BrineError } from '@brine/core';
import type { HostContext } from '@brine/functions';
import { findSource, missingSource, readSourceText } from '../file/source';

const DEEPEST_INCLUDE = 10;

/** One thing that pip is asked to install, as far as it can be read without pip. */
export interface Requirement {
  readonly written: string;
  /** Undefined for an address or a folder that does not tell it. */
  readonly name: string | undefined;
  /** Such as `>=1.2,<2`. Empty for any version. */
  readonly specifier: string;
  /** Set when it applies only under a condition, which pip has to judge. */
  readonly hasMarker: boolean;
}

/** The spelling under which Python's packages are compared. */
export function canonical(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

export function parseRequirement(written: string): Requirement {
  const [spec = '', marker] = written.split(';');
  const known = { written, hasMarker: marker !== undefined };
  const [, wheelName, wheelVersion] = /^([\w.]+)-([^-]+)-.*\.whl(?:#.*)?$/.exec(basename(spec.trim())) ?? [];
  const [, name, rest = ''] = /^\s*(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~(@].*)?$/.exec(spec) ?? [];
  if (wheelVersion !== undefined) return { ...known, name: wheelName, specifier: `==${wheelVersion}` };
  if (name === undefined || /\.(tar\.\w+|tgz|zip)$/.test(name))
    return { ...known, name: /[#&]egg=([\w.-]+)/.exec(spec)?.[1], specifier: '' };
  return { ...known, name, specifier: rest.startsWith('@') ? '' : rest.replace(/[\s()]/g, '') };
}

/** The lines of a requirements file that say something, with those of the files that it includes in their places. */
export async function readRequirementLines(address: string, context: HostContext, depth = 0): Promise<string[]> {
  if (depth > DEEPEST_INCLUDE) throw new BrineError(`${address} is included more than ${DEEPEST_INCLUDE} files deep`);
  const { saltenv } = context;
  const source = await findSource([{ address }], { saltenv, skip_verify: true, verify_ssl: true }, context);
  if (!source) throw missingSource([{ address }], saltenv);
  const lines: string[] = [];
  for (const line of logicalLines(await readSourceText(source))) {
    const included = /^(?:-r|--requirement)[\s=]*(\S+)$/.exec(line)?.[1];
    if (included === undefined) lines.push(line);
    else lines.push(...(await readRequirementLines(beside(address, included), context, depth + 1)));
  }
  return lines;
}

function logicalLines(text: string): string[] {
  const joined = text
    .replace(/\r\n?/g, '\n')
    .replace(/(^|[ \t])#.*/gm, '')
    .replaceAll('\\\n', '');
  return joined.split('\n').flatMap((line) => line.trim() || []);
}

function beside(address: string, included: string): string {
  if (/^(\/|\w+:\/\/)/.test(included)) return included;
  const [, scheme = '', path = '', query = ''] = /^(\w+:\/\/)?([^?]*)(.*)$/s.exec(address) ?? [];
  return scheme + join(dirname(path), included) + query;
}

/** The requirements among the lines of a file. The others are options. */
export function requirementsIn(lines: readonly string[]): Requirement[] {
  const bare = lines.map((line) => line.replace(/^(-e|--editable)[\s=]*/, '').replace(/\s--\w.*/, ''));
  return bare.filter((line) => !line.startsWith('-')).map((line) => parseRequirement(line.trim()));
}
