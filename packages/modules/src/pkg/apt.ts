import { setTimeout as pause } from 'node:timers/promises';
import { str, type Dict } from '@brine/core';
import { comparePackageVersions, type HostContext } from '@brine/functions';
import { attempt } from '../host/act';
import { targetAt } from '../host/paths';
import { query, type Answer } from '../host/query';
import { parsePolicy, parseSimulation, parseStatus, parseUpdate, STATUS_FORMAT } from './apt-output';
import type { Inventory, Step } from './inventory';
import { linesOf, outputOf, selectionOf, type Offer, type PackageManager, type Request } from './manager';
import type { ManagerOptions } from './parameters';

const UNATTENDED = {
  DEBIAN_FRONTEND: 'noninteractive',
  APT_LISTBUGS_FRONTEND: 'none',
  APT_LISTCHANGES_FRONTEND: 'none',
  UCF_FORCE_CONFFOLD: '1',
};

const LOCK_IS_TAKEN = /^E: Could not get lock |^dpkg: error: .*locked by another process/m;
const LOCK_PATIENCE_MS = 10 * 60 * 1000;
const LOCK_PAUSE_MS = 500;

export class Apt implements PackageManager {
  readonly kind = 'apt';
  readonly settings = '/etc/apt';
  readonly fileExtension = '.deb';
  readonly unheld = 'install';

  constructor(
    private readonly context: HostContext,
    private readonly options: ManagerOptions,
  ) {}

  normalize = (name: string): string => {
    const [bare = '', arch] = name.split(':');
    return arch === 'all' || arch === 'any' || arch === str(this.context.grains.get('osarch') ?? '') ? bare : name;
  };

  compare(left: string, right: string, ignoreEpoch = false): number {
    return comparePackageVersions('Debian', left, right, ignoreEpoch);
  }

  async inventory(): Promise<Inventory> {
    // Only with a pattern does it list a hold on a package that is not installed.
    const answer = await query('dpkg-query', ['--show', `--showformat=${STATUS_FORMAT}`, '*']);
    return parseStatus(outputOf('dpkg-query', answer), this.normalize);
  }

  async inspect(file: string): Promise<{ name: string; version: string }> {
    const answer = await query('dpkg-deb', ['--show', '--showformat=${Package}:${Architecture} ${Version}', file]);
    const [name = '', version = ''] = outputOf('dpkg-deb', answer).split(' ');
    return { name: this.normalize(name), version };
  }

  async filesOf(name: string): Promise<string[]> {
    const listing = outputOf('dpkg-query', await query('dpkg-query', ['--listfiles', '--', name]));
    return linesOf(listing).filter((line) => line.startsWith('/'));
  }

  async ownerOf(path: string): Promise<string> {
    const { stdout } = await query('dpkg-query', ['--search', '--', path]);
    return /^(?!diversion |local )[^:,]+/m.exec(stdout)?.[0].trim() ?? '';
  }

  async refresh(): Promise<Dict> {
    const age = (Date.now() - (targetAt('/var/lib/apt/lists')?.mtimeMs ?? 0)) / 1000;
    const { cache_valid_time } = this.options;
    if (cache_valid_time > 0 && age < cache_valid_time) return new Map();
    return parseUpdate(outputOf('apt-get update', await this.#run('apt-get', ['-q', 'update'])));
  }

  async offers(names: readonly string[]): Promise<Map<string, Offer>> {
    if (names.length === 0) return new Map();
    const answer = await this.#run('apt-cache', ['-q', ...this.#selection(), 'policy', '--', ...names]);
    return parsePolicy(outputOf('apt-cache', answer));
  }

  async upgrades({ installed }: Inventory): Promise<Map<string, string>> {
    const upgrades = new Map<string, string>();
    for (const [name, { candidate }] of await this.offers([...installed.keys()])) {
      const [version] = installed.get(name) ?? [];
      if (candidate && version && this.compare(candidate, version) > 0) upgrades.set(name, candidate);
    }
    return upgrades;
  }

  async simulate(request: Request): Promise<Step[]> {
    const holds = request.liftsHolds ? ['--allow-change-held-packages'] : [];
    const answer = await this.#run('apt-get', ['--simulate', ...holds, ...this.#argumentsFor(request)]);
    // Which dependencies cannot be met is on standard output.
    const [unmet = ''] = /^The following packages have unmet dependencies:\n( .*\n)*/m.exec(answer.stdout) ?? [];
    return parseSimulation(outputOf('apt-get', { ...answer, stderr: unmet + answer.stderr }), this.normalize);
  }

  async perform(request: Request): Promise<void> {
    const answer = await this.#run('apt-get', this.#argumentsFor(request));
    // What dpkg and a package's scripts say is on standard output.
    outputOf('apt-get', { ...answer, stderr: answer.stdout + answer.stderr });
  }

  missingForHolds(): [] {
    return [];
  }

  async setHolds(names: readonly string[], hold: boolean): Promise<void> {
    outputOf('apt-mark', await this.#run('apt-mark', [hold ? 'hold' : 'unhold', '--', ...names]));
  }

  #selection(): string[] {
    const { fromrepo } = selectionOf(this.options);
    // Otherwise a name that is not known is tried as a regular expression.
    return ['-o', 'APT::Cmd::Pattern-Only=true', ...(fromrepo ? [`--target-release=${fromrepo}`] : [])];
  }

  #argumentsFor({ action, targets }: Request): string[] {
    const { install_recommends, skip_verify, force_yes, force_conf_new } = this.options;
    const conffiles = force_conf_new ? ['confnew'] : ['confold', 'confdef'];
    const switches = {
      '--install-recommends': install_recommends === true,
      '--no-install-recommends': install_recommends === false,
      '--allow-unauthenticated': skip_verify,
      '--allow-downgrades': targets.some(({ version }) => version !== undefined),
      '--force-yes': force_yes,
      '--reinstall': action === 'reinstall',
    };
    return [
      ...['-q', '-y', ...this.#selection()],
      ...conffiles.flatMap((choice) => ['-o', `DPkg::Options::=--force-${choice}`]),
      ...Object.entries(switches).flatMap(([name, isOn]) => (isOn ? [name] : [])),
      ...[action === 'reinstall' ? 'install' : action, '--'],
      ...targets.map(({ name, version, file }) => file ?? (version === undefined ? name : `${name}=${version}`)),
    ];
  }

  /** apt's own `DPkg::Lock::Timeout` covers only one of its three locks, so the waiting is done here. */
  async #run(program: string, args: readonly string[]): Promise<Answer> {
    const env = { ...UNATTENDED, ...Object.fromEntries(this.options.env ?? []) };
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    for (let tries = 0; ; tries++) {
      const answer = await attempt(program, args, this.context, { env, cwd: '/' });
      if (answer.status === 0 || !LOCK_IS_TAKEN.test(answer.stderr) || Date.now() > deadline) return answer;
      if (tries === 0) this.context.log.warn(`${program} is waiting for another package manager to finish`);
      await pause(LOCK_PAUSE_MS);
    }
  }
}
