import { andThen, compareText, type FileListing, type Value } from '@brine/core';
import { definePure, type PureFunction } from '../declare/define';
import { optional, required, text } from '../declare/parameters';
import { readText } from './shared/reading';

const saltenvParameter = optional(text, 'The environment, in place of the current one.', '');

type Selector = (listing: FileListing, isWanted: (path: string) => boolean) => Value;

function listFunction(name: string, summary: string, select: Selector): PureFunction {
  return definePure({
    name,
    summary,
    parameters: { saltenv: saltenvParameter, prefix: optional(text, 'What the paths must begin with.', '') },
    run({ saltenv, prefix }, context) {
      const start = prefix.replace(/^\/+|\/$/g, '');
      const listing = context.files.list(saltenv || context.saltenv);
      return andThen(listing, (found) => select(found, (path) => path.startsWith(start)));
    },
  });
}

function slsNames({ files }: FileListing): string[] {
  const slsFiles = files.filter((path) => path.endsWith('.sls'));
  const names = slsFiles.map((path) => path.replace(/(\/init)?\.sls$/, '').replaceAll('/', '.'));
  return [...new Set(names)].sort(compareText);
}

export const cpFunctions = [
  listFunction('cp.list_master', 'Lists the files of an environment.', ({ files }, isWanted) => files.filter(isWanted)),
  listFunction('cp.list_master_dirs', 'Lists the folders of an environment.', ({ directories }, isWanted) =>
    directories.filter(isWanted),
  ),
  listFunction(
    'cp.list_master_symlinks',
    'Gives the symbolic links of an environment, each with its target.',
    ({ symlinks }, isWanted) => new Map([...symlinks].filter(([path]) => isWanted(path))),
  ),
  definePure({
    name: 'cp.list_states',
    summary: 'Lists the SLS names of an environment.',
    parameters: { saltenv: saltenvParameter },
    run: ({ saltenv }, context) => andThen(context.files.list(saltenv || context.saltenv), slsNames),
  }),
  definePure({
    name: 'cp.envs',
    summary: 'Lists the environments.',
    parameters: {},
    run: (_, { files }) => andThen(files.environments(), (names) => [...names]),
  }),
  definePure({
    name: 'cp.get_file_str',
    summary: 'Gives the text of a file, or False if the file roots have no such file.',
    parameters: { path: required(text, 'A `salt://` address, or a path on the minion.'), saltenv: saltenvParameter },
    run: ({ path, saltenv }, context) =>
      andThen(readText(path, saltenv || context.saltenv, context), (found) => found ?? false),
  }),
];
