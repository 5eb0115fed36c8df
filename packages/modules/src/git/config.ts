import { BrineError, maskPasswords, Pattern, type Dict } from '@brine/core';
import { either, flag, listOf, optional, text, type Arguments, type HostContext } from '@brine/functions';
import { Git } from './repository';
import { readConfig, type Config, type Scope } from './standing';

export const global = optional(flag, "Whether the setting is the user's own, and not one repository's.", false);
export const value_regex = optional(text, 'A regex that the values must match.');
export const all = optional(flag, 'Whether it is for every value of a key that has several.', false);

export const valueParameters = {
  value: optional(text, 'The value.'),
  multivar: optional(either(text, listOf(text)), 'Several values, as a list or with commas between them.'),
};

export interface Place {
  readonly repo: string | undefined;
  readonly global: boolean;
  readonly user: string | undefined;
}

/** One file of git's settings. */
export class ConfigFile {
  readonly #git: Git;
  readonly #scope: Scope;

  constructor({ repo, global: isGlobal, user: owner }: Place, context: HostContext) {
    if (!isGlobal && !repo) throw new BrineError('a setting needs either a repository or global: True');
    this.#git = new Git({ cwd: isGlobal ? '/' : repo, user: owner }, context);
    this.#scope = isGlobal ? '--global' : '--local';
  }

  read(): Promise<Config> {
    return readConfig(this.#git, this.#scope);
  }

  async set(key: string, values: readonly string[]): Promise<void> {
    for (const [index, value] of values.entries())
      await this.#git.run('config', this.#scope, index === 0 ? '--replace-all' : '--add', '--', key, value);
  }

  async unset(matches: Config): Promise<void> {
    const exactly = (value: string): string => `^${value.replace(/[\\^$.|?*+()[{]/g, '\\$&')}$`;
    for (const [key, values] of matches)
      for (const value of new Set(values))
        await this.#git.run('config', this.#scope, '--unset-all', '--', key, exactly(value));
  }
}

/** A key as git prints it. Only its middle part has a case. */
export function canonicalKey(key: string): string {
  const [, section, middle, variable] = /^([\da-z-]+)(\..*)?\.([a-z][\da-z-]*)$/i.exec(key) ?? [];
  if (section === undefined || variable === undefined)
    throw new BrineError(`'${maskPasswords(key)}' is not a key such as user.name`);
  return `${section.toLowerCase()}${middle ?? ''}.${variable.toLowerCase()}`;
}

export function valuesOf({ value, multivar }: Arguments<typeof valueParameters>): string[] {
  const values = typeof multivar === 'string' ? multivar.split(',') : multivar;
  if (value !== undefined && values === undefined) return [value];
  if (value === undefined && values?.length) return values;
  throw new BrineError('exactly one of value and multivar is needed');
}

export function matching(config: Config, isKey: (key: string) => boolean, valueRegex: string | undefined): Config {
  const pattern = new Pattern(valueRegex ?? '');
  const kept = [...config].map(
    ([key, values]) => [key, isKey(key) ? values.filter((value) => pattern.search(value)) : []] as const,
  );
  return new Map(kept.filter(([, values]) => values.length > 0));
}

export function refuseSeveral(matches: Config): void {
  const several = [...matches].filter(([, values]) => values.length > 1).map(([key]) => maskPasswords(key));
  if (several.length > 0) throw new BrineError(`${several.join(', ')} has several such values; all: True removes them`);
}

export function shownConfig(config: Config): Dict {
  return new Map([...config].map(([key, values]) => [maskPasswords(key), values.map(maskPasswords)]));
}
