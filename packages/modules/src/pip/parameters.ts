import { isDict, isList, str } from '@brine/core';
import { flag, oneOrMore, optional, text, type Arguments, type ValueType } from '@brine/functions';
import { commandParameters } from '../cmd/parameters';
import { optionWords } from '../host/tool';

/** Items of which each is a word, or a mapping from an option to its value. */
const argumentList: ValueType<string[]> = {
  label: 'a list of arguments',
  read: (value) =>
    [...(isList(value) ? value : [value ?? []].flat())].flatMap((item) =>
      (isDict(item) ? [...item].flat() : [item]).map(str),
    ),
};

/** Which pip runs, and how. */
export const pipParameters = {
  bin_env: optional(text, 'A virtualenv, or the path of a pip or a python. By default pip3 is run.'),
  user: optional(text, 'The user to run pip as.'),
  cwd: optional(text, "The working folder. By default it is the user's home."),
  env_vars: commandParameters.env,
  pip_bin: optional(text, 'An older name for bin_env.'),
  log: optional(text, 'A file for the full log of pip.'),
  proxy: optional(text, 'The address of a proxy.'),
  timeout: optional(text, 'The seconds after which pip gives a silent server up.'),
  extra_args: optional(argumentList, 'More arguments for pip, such as --break-system-packages.', []),
};

export const indexParameters = {
  index_url: optional(text, 'The index to use in place of PyPI.'),
  extra_index_url: optional(oneOrMore(text), 'More indexes.', []),
  pre_releases: optional(flag, 'Whether pre-releases will do.', false),
  no_deps: optional(flag, 'Whether dependencies are left out.', false),
  no_binary: optional(oneOrMore(text), 'The packages to build from source, or :all:.', []),
  requirements: optional(oneOrMore(text), 'Requirements files: paths on the host, or salt:// or web addresses.', []),
};

export const pipInstallParameters = {
  pkgs: optional(oneOrMore(text), 'Requirements in place of name, such as "django >= 4.2, < 5".'),
  ...indexParameters,
  ...pipParameters,
  editable: optional(oneOrMore(text), 'Folders or checkouts to install in editable mode.', []),
  find_links: optional(oneOrMore(text), 'Folders or pages that hold packages.', []),
  no_index: optional(flag, 'Whether only find_links is searched.', false),
  trusted_host: optional(oneOrMore(text), 'Hosts that need no valid certificate.', []),
  cert: optional(text, 'A file of certificate authorities.'),
  target: optional(text, 'A folder to install into.'),
  source: optional(text, 'The folder for editable checkouts.'),
  upgrade: optional(flag, 'Whether to take the newest version that fits, and not just any.', false),
  force_reinstall: optional(flag, 'Whether to install again what is there, on every run.', false),
  ignore_installed: optional(flag, 'Whether to install over what is there, on every run.', false),
  exists_action: optional(text, 'What pip does when a checkout exists: s, i, w or b.'),
  no_cache_dir: optional(flag, 'Whether pip does without its cache.', false),
  cache_dir: optional(text, "The folder of pip's cache."),
};

/** Salt passes these on, and pip has since dropped nearly all of them. */
export const REFUSED_BY_PIP = (
  'use_wheel no_use_wheel repo mirrors build download download_cache no_install no_download install_options ' +
  'global_options allow_all_external allow_external allow_unverified process_dependency_links use_vt'
).split(' ');

export type PipOptions = Arguments<typeof pipParameters>;
export type PipInstallOptions = Arguments<typeof pipInstallParameters>;

/** The arguments that say where packages are found. */
export function indexWords(options: PipInstallOptions): string[] {
  return optionWords({
    'index-url': options.index_url,
    'extra-index-url': options.extra_index_url,
    'find-links': options.find_links,
    'no-index': options.no_index,
    'trusted-host': options.trusted_host,
    'no-binary': options.no_binary,
    'no-cache-dir': options.no_cache_dir,
    'cache-dir': options.cache_dir,
    pre: options.pre_releases,
    cert: options.cert,
    proxy: options.proxy,
    timeout: options.timeout,
  });
}

export function installWords(options: PipInstallOptions): string[] {
  const { target, source: src, upgrade, log, editable } = options;
  const own = optionWords({
    ...{ target, src, upgrade, log, editable },
    'force-reinstall': options.force_reinstall,
    'ignore-installed': options.ignore_installed,
    'exists-action': options.exists_action,
    'no-deps': options.no_deps,
  });
  return [...indexWords(options), ...own, ...options.extra_args];
}
