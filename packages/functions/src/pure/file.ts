import { normalizePath } from '@brine/render';
import { definePure } from '../declare/define';
import { required, rest, text } from '../declare/parameters';

const parameters = { path: required(text, 'The path, which need not exist.') };

// These follow Python's `os.path`, to which `/etc/` is an empty name in the folder `/etc`. Node's `path` disagrees.

export function dirname(path: string): string {
  let end = path.lastIndexOf('/') + 1;
  const folder = path.slice(0, end);
  while (path[end - 1] === '/') end--;
  return path.slice(0, end) || folder;
}

function joinTwo(folder: string, name: string): string {
  if (name.startsWith('/')) return name;
  return folder === '' || folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

export const fileFunctions = [
  definePure({
    name: 'file.dirname',
    summary: 'Gives all of a path before its last slash.',
    parameters,
    run: ({ path }) => dirname(path),
  }),
  definePure({
    name: 'file.basename',
    summary: 'Gives all of a path after its last slash.',
    parameters,
    run: ({ path }) => path.slice(path.lastIndexOf('/') + 1),
  }),
  definePure({
    name: 'file.normpath',
    summary: 'Gives a path without its `.`, `..` and doubled slashes.',
    parameters,
    run: ({ path }) => normalizePath(path),
  }),
  definePure({
    name: 'file.join',
    summary: 'Joins paths. An absolute one discards those before it.',
    parameters: { parts: rest(text, 'The paths.') },
    run: ({ parts }) => parts.reduce(joinTwo, ''),
  }),
];
