import { basename, join } from 'node:path';
import { BrineError } from '@brine/core';
import type { Resource } from '@brine/functions';
import * as z from 'zod/mini';
import type { AnyContext } from '../host/context';
import { fileAt, targetAt } from '../host/paths';
import { optionWords, Tool } from '../host/tool';
import type { PipOptions } from './parameters';
import { canonical } from './requirements';

export interface Distribution {
  readonly name: string;
  readonly version: string;
  readonly editable_project_location?: string | undefined;
}

/** By canonical name. */
export type Distributions = ReadonlyMap<string, Distribution>;

const UNATTENDED = { PIP_DISABLE_PIP_VERSION_CHECK: '1', PIP_NO_INPUT: '1', LC_ALL: 'C.UTF-8' };

export class Pip extends Tool {
  constructor(
    private readonly settings: PipOptions & { readonly target?: string | undefined },
    context: AnyContext,
  ) {
    const { bin_env, pip_bin, user: runas, cwd, env_vars = [] } = settings;
    const env = { ...UNATTENDED, ...Object.fromEntries(env_vars) };
    super(commandFor([bin_env, pip_bin].find(Boolean) ?? 'pip3'), { runas, cwd, env }, context);
  }

  /** A Python can be installed without its pip. */
  override async missing(): Promise<Resource[]> {
    const missing = await super.missing();
    if (missing.length > 0) return missing;
    const { stderr } = await this.ask(this.#listing());
    return stderr.includes('No module named pip') ? [{ kind: 'program', name: this.command.join(' ') }] : [];
  }

  /** With `afresh`, for after a change, no earlier answer will do. */
  async installed({ afresh = false } = {}): Promise<Distributions> {
    const output = this.outputOf(await (afresh ? this.run(this.#listing()) : this.ask(this.#listing())));
    const listing = z.array(
      z.object({ name: z.string(), version: z.string(), editable_project_location: z.optional(z.string()) }),
    );
    const { data } = listing.safeParse(JSON.parse(/^\[.*\]$/m.exec(output)?.[0] ?? 'null'));
    if (!data) throw new BrineError(`${this.command.join(' ')} did not list its packages`);
    return new Map(data.map((distribution) => [canonical(distribution.name), distribution]));
  }

  #listing(): string[] {
    return ['list', '--format=json', ...optionWords({ path: this.settings.target })];
  }
}

/** A virtualenv that an earlier state is yet to make can be told from a program only by its name. */
function commandFor(place: string): [string, ...string[]] {
  const isProgram = targetAt(place) ? fileAt(place) !== undefined : /^(pip|python)[\d.]*$/.test(basename(place));
  const program = isProgram ? place : join(place, fileAt(join(place, 'python')) ? 'python' : 'bin/python');
  return basename(program).includes('python') ? [program, '-m', 'pip'] : [program];
}

export function pinOf({ name, version }: Distribution): string {
  return `${name}==${version}`;
}

/** The pins of those in `these` that `those` has at another version, or not at all. */
export function pinsOnlyIn(these: Distributions, those: Distributions): string[] {
  return [...these].filter(([key, { version }]) => those.get(key)?.version !== version).map(([, each]) => pinOf(each));
}
