import { andThen, BrineError, type FileListing } from '@brine/core';
import { normalizePath } from '@brine/render';
import { definePure, type PureFunction } from '../declare/define';
import { oneOrMore, optional, required, text } from '../declare/parameters';
import { dirname } from './file';

const saltenvParameter = optional(text, 'The environment.', 'base');

const hasFile = ({ files }: FileListing, path: string): boolean => files.includes(path);
const hasFolder = ({ directories }: FileListing, path: string): boolean => directories.includes(path);
const hasPath = (listing: FileListing, path: string): boolean => hasFile(listing, path) || hasFolder(listing, path);

function existenceFunction(name: string, what: string, has: typeof hasPath): PureFunction {
  return definePure({
    name,
    summary: `Says whether the file roots hold ${what}.`,
    parameters: { path: required(text, 'The path within the roots.'), saltenv: saltenvParameter },
    run: ({ path, saltenv }, { files }) => andThen(files.list(saltenv), (listing) => has(listing, path)),
  });
}

function findUpwards(listing: FileListing, start: string, names: readonly string[]): string {
  if (start !== '' && !hasPath(listing, start)) throw new BrineError(`the file roots do not hold '${start}'`);
  for (let folder = start; ; folder = dirname(folder)) {
    const candidates = names.map((name) => normalizePath(`./${folder}/${name}`));
    const found = candidates.find((path) => hasPath(listing, path));
    if (found !== undefined) return found;
    if (folder === dirname(folder)) throw new BrineError(`found no ${names.join(' or ')} in '${start}' or above it`);
  }
}

export const slsutilPathFunctions = [
  existenceFunction('slsutil.file_exists', 'a file', hasFile),
  existenceFunction('slsutil.dir_exists', 'a folder', hasFolder),
  existenceFunction('slsutil.path_exists', 'a file or folder', hasPath),
  definePure({
    name: 'slsutil.findup',
    summary: 'Finds the nearest file of a name in a folder of the file roots, or in those above it.',
    parameters: {
      startpath: optional(text, 'The folder to start from.', ''),
      filenames: required(oneOrMore(text), 'The names to look for.'),
      saltenv: saltenvParameter,
    },
    run({ startpath, filenames, saltenv }, { files }) {
      const start = normalizePath(startpath);
      return andThen(files.list(saltenv), (listing) => findUpwards(listing, start === '.' ? '' : start, filenames));
    },
  }),
];
