import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import type { Resource } from '@brine/functions';
import { missingLocalSources } from '../file/awaited-source';
import { localSourcePath } from '../file/source';
import { Accounts } from '../host/accounts';
import type { Answer } from '../host/query';
import { createFile, temporaryPath } from '../host/replace-file';
import { checkOperand } from '../host/tool';
import { indexWords, installWords, type PipInstallOptions } from './parameters';
import type { Distribution, Distributions, Pip } from './pip';
import { canonical, parseRequirement, readRequirementLines, requirementsIn, type Requirement } from './requirements';

/** All that one run of `pip install` is to install: named requirements, editable ones, and those in files. */
export class Order {
  readonly named: readonly Requirement[];
  readonly #files: readonly string[];

  constructor(
    readonly pip: Pip,
    private readonly options: PipInstallOptions,
  ) {
    this.named = (options.pkgs ?? []).map((written) => parseRequirement(checkOperand(written)));
    const { cwd } = options;
    const addresses = options.requirements.flatMap((item) => item.split(',')).flatMap((item) => item.trim() || []);
    this.#files = addresses.map((address) => (cwd && !address.includes('://') ? resolve(cwd, address) : address));
  }

  get hasFiles(): boolean {
    return this.#files.length > 0;
  }

  /** The requirements files that are to be on this host, and are not. */
  missingFiles(): Resource[] {
    return missingLocalSources(this.#files);
  }

  async inFiles(): Promise<Requirement[]> {
    return requirementsIn(await this.#linesOf(this.#files));
  }

  /** Those of the requirements for which pip may have something to do. */
  async unmet(requirements: readonly Requirement[], installed: Distributions): Promise<Requirement[]> {
    if (this.options.force_reinstall || this.options.ignore_installed) return [...requirements];
    const unmet: Requirement[] = [];
    for (const requirement of requirements) if (!(await this.#isMet(requirement, installed))) unmet.push(requirement);
    const conditional = unmet.filter(({ hasMarker, written }) => hasMarker && !written.includes('/'));
    if (conditional.length === 0) return unmet;
    // With no index it can fetch and build nothing, so it succeeds only if no condition holds.
    const words = conditional.map(({ written }) => written);
    const { status, stdout } = await this.pip.ask(['install', '--dry-run', '--no-index', '--no-deps', ...words]);
    const ignored = status === 0 ? stdout.match(/^Ignoring .*: markers /gm)?.length : 0;
    return ignored === conditional.length ? unmet.filter((each) => !conditional.includes(each)) : unmet;
  }

  /** What is installed for a requirement, at whatever version. */
  find({ name, written }: Requirement, installed: Distributions): Distribution | undefined {
    if (name !== undefined) return installed.get(canonical(name));
    const folder = resolve(this.options.cwd ?? '/', written.replace(/^file:\/\/|\[.*\]$/g, ''));
    return [...installed.values()].find((each) => each.editable_project_location === folder);
  }

  /** Runs pip for these of the named requirements, and for all the others. */
  async install(named: readonly Requirement[]): Promise<Answer> {
    const local = this.#files.flatMap((address) => localSourcePath(address) ?? []);
    const lines = await this.#linesOf(this.#files.filter((address) => localSourcePath(address) === undefined));
    // pip's user may not be able to read the minion's cache.
    const copy = temporaryPath(tmpdir(), '.txt');
    const owner = this.options.user ? await new Accounts().user(this.options.user) : undefined;
    if (lines.length > 0) await createFile(copy, Buffer.from(lines.join('\n')), { uid: owner?.uid, mode: 0o600 });
    const files = [...local, ...(lines.length > 0 ? [copy] : [])].map((path) => `--requirement=${path}`);
    try {
      return await this.pip.run([
        'install',
        ...installWords(this.options),
        ...files,
        ...named.map(({ written }) => written),
      ]);
    } finally {
      await rm(copy, { force: true });
    }
  }

  async #linesOf(addresses: readonly string[]): Promise<string[]> {
    return (await Promise.all(addresses.map((address) => readRequirementLines(address, this.pip.context)))).flat();
  }

  async #isMet(requirement: Requirement, installed: Distributions): Promise<boolean> {
    const { name, specifier } = requirement;
    const version = this.find(requirement, installed)?.version;
    if (version === undefined) return false;
    const pep440 = await import('@renovatebot/pep440');
    const fits = (candidate: string): boolean =>
      specifier === '' || pep440.satisfies(candidate, specifier, { prereleases: true });
    if (!fits(version)) return false;
    if (!this.options.upgrade || /^==[^*,]+$/.test(specifier)) return true;
    if (name === undefined || requirement.written.includes('/')) return false;
    const { stdout } = await this.pip.ask(['index', 'versions', ...indexWords(this.options), name]);
    const newest = /^Available versions: (.*)$/m.exec(stdout)?.[1]?.split(', ').find(fits);
    return newest !== undefined && pep440.valid(newest) !== null && !pep440.gt(newest, version);
  }
}
