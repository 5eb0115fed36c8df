import { isDict, isList, type Value } from '@brine/core';
import { bindArguments, flag, listOf, number, oneOrMore, optional, text } from '@brine/functions';
import type { Arguments, Parameter, ValueType } from '@brine/functions';
import { commandParameters } from '../cmd/parameters';

/** A package's name, with the version or the address that was written beside it. */
export interface Listed {
  readonly name: string;
  readonly detail: string | undefined;
}

/** Formulas pass '' for what pillar leaves unset. */
function unlessEmpty(value: Value): string | undefined {
  const written = text.read(value);
  return written === '' ? undefined : written;
}

const listed: ValueType<Listed[]> = {
  label: 'a name, or a mapping from a name to text',
  read(value) {
    const entries = isDict(value) ? [...value] : [[value, null] as const];
    const items = entries.flatMap(([key, detail]) => {
      const name = text.read(key);
      return name === undefined || isDict(detail) || isList(detail) ? [] : [{ name, detail: unlessEmpty(detail) }];
    });
    return items.length === entries.length ? items : undefined;
  },
};

export const packageList: ValueType<Listed[]> = {
  label: listOf(listed).label,
  read: (value) => oneOrMore(listed).read(value)?.flat(),
};

/** How the package manager runs. What one of them has no use for, it leaves aside, as in Salt. */
export const managerParameters = {
  refresh: optional(flag, 'Whether to refresh the index first. By default that is done once a run, when it is needed.'),
  fromrepo: optional(text, "The release (apt's -t), or the only repository (dnf), to take packages from."),
  skip_verify: optional(flag, 'Whether to accept packages whose signatures cannot be checked.', false),
  repo: optional(text, 'An older name for fromrepo.'),
  cache_valid_time: optional(number, 'With apt, the seconds for which an index needs no refresh.', 0),
  install_recommends: optional(flag, "Whether recommended packages come too. By default the host's settings decide."),
  update_holds: optional(flag, 'Whether a held package may change its version. By default it may with apt only.'),
  force_conf_new: optional(flag, "With apt, whether a package's config files replace edited ones.", false),
  force_yes: optional(flag, "With apt, whether to pass --force-yes, which overrides apt's safeguards.", false),
  enablerepo: optional(oneOrMore(text), 'With dnf, repositories to use although they are disabled.', []),
  disablerepo: optional(oneOrMore(text), 'With dnf, repositories to leave out.', []),
  disableexcludes: optional(text, 'With dnf, whose excludes to disregard: all, main or a repository.'),
  setopt: optional(oneOrMore(text), 'With dnf, settings as NAME=VALUE.', []),
  env: commandParameters.env,
};

export function refreshing(usually: boolean): Parameter<boolean> {
  return optional(flag, 'Whether to refresh the index first.', usually);
}

export type ManagerOptions = Arguments<typeof managerParameters>;

export function usualManagerOptions(): ManagerOptions {
  return bindArguments({ name: 'pkg.install', parameters: managerParameters }, [], new Map());
}

/** Which packages are meant. */
export const choiceParameters = {
  pkgs: optional(packageList, 'Packages in place of name, each with or without a version.'),
  version: optional(text, 'The version of name: exact, a glob, conditions such as ">=1.2,<2", or latest.'),
  normalize: optional(flag, "Whether the host's own architecture is taken off the end of a name.", true),
  ignore_epoch: optional(flag, 'Whether versions are compared without epochs. By default, unless one is written.'),
};

export const sourcesParameter = optional(packageList, 'Package files in place of name, each as NAME: ADDRESS.');

export const installParameters = {
  ...managerParameters,
  ...choiceParameters,
  sources: sourcesParameter,
  hold: optional(flag, 'Whether the packages are held at their versions. By default holds stay as they are.'),
  allow_updates: optional(flag, 'Whether a version newer than the exact one will do.', false),
  reinstall: optional(flag, 'Whether to install again what is already there, on every run.', false),
  only_upgrade: optional(flag, 'Whether to pass over the packages that are not installed.', false),
  resolve_capabilities: optional(flag, 'Whether what provides a name will do, even if a package has that name.', false),
  skip_suggestions: optional(flag, 'Has no effect, since no other names are suggested.', false),
  verify_ssl: optional(flag, 'Whether the certificate of an https source is checked.', true),
  saltenv: optional(text, 'The environment of a salt:// source.'),
};

export const REFUSED_BY_INSTALL = ['pkg_verify', 'debconf', 'downloadonly', 'branch', 'diff_attr', 'allowerasing'];
