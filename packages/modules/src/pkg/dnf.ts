import { str } from '@brine/core';
import { comparePackageVersions, type HostContext, type Resource } from '@brine/functions';
import { attempt } from '../host/act';
import { query, readSystemFile, which, type Answer } from '../host/query';
import { parseHolds, parseListing, parseRecords, parseTransaction, RECORD_FORMAT } from './dnf-output';
import { Inventory, type Step } from './inventory';
import { linesOf, outputOf, selectionOf, type Offer, type PackageManager, type Request, type Target } from './manager';
import type { ManagerOptions } from './parameters';

/** Where dnf 5, dnf 4 and yum keep their holds. */
const HOLD_LISTS = [
  '/etc/dnf/versionlock.toml',
  '/etc/dnf/plugins/versionlock.list',
  '/etc/yum/pluginconf.d/versionlock.list',
];

const UPDATES_EXIST = 100;
const VERBS: Partial<Record<Request['action'], string>> = { purge: 'remove', 'dist-upgrade': 'upgrade' };

/** dnf, or yum where that is absent. Both wait for their own lock. */
export class Dnf implements PackageManager {
  readonly kind = 'dnf';
  readonly settings = '/etc/yum.repos.d';
  readonly fileExtension = '.rpm';
  readonly unheld = '';

  constructor(
    private readonly context: HostContext,
    private readonly options: ManagerOptions,
  ) {}

  get #program(): string {
    return which('dnf') === undefined && which('yum') !== undefined ? 'yum' : 'dnf';
  }

  normalize = (name: string): string => {
    const [, bare = '', arch] = /^(.+)\.([^.]+)$/.exec(name) ?? [];
    return arch === 'noarch' || arch === '(none)' || arch === str(this.context.grains.get('osarch') ?? '')
      ? bare
      : name;
  };

  compare(left: string, right: string, ignoreEpoch = false): number {
    return comparePackageVersions('RedHat', left, right, ignoreEpoch);
  }

  async inventory(): Promise<Inventory> {
    const output = outputOf('rpm', await query('rpm', ['--query', '--all', '--queryformat', RECORD_FORMAT]));
    const holds = HOLD_LISTS.flatMap((path) => parseHolds(readSystemFile(path) ?? ''));
    return new Inventory(parseRecords(output, this.normalize), new Set(holds));
  }

  async inspect(file: string): Promise<{ name: string; version: string }> {
    const answer = await query('rpm', ['--query', '--nosignature', '--queryformat', RECORD_FORMAT, '--package', file]);
    const [{ name, version } = { name: '', version: '' }] = parseRecords(outputOf('rpm', answer), this.normalize);
    return { name, version };
  }

  async filesOf(name: string): Promise<string[]> {
    const listing = outputOf('rpm', await query('rpm', ['--query', '--list', '--', name]));
    return linesOf(listing).filter((line) => line.startsWith('/'));
  }

  async ownerOf(path: string): Promise<string> {
    const { status, stdout } = await query('rpm', ['--query', '--queryformat', '%{NAME}\n', '--file', '--', path]);
    return status === 0 ? (linesOf(stdout)[0] ?? '') : '';
  }

  /** The next command fetches what has changed, of the repositories that it uses. */
  async refresh(): Promise<null> {
    outputOf(this.#program, await this.#run(['-q', '-y', 'clean', 'expire-cache'], []));
    return null;
  }

  async offers(names: readonly string[]): Promise<Map<string, Offer>> {
    const offers = new Map<string, Offer>();
    if (names.length === 0) return offers;
    const answer = await this.#run(['-q', '-y', 'list', '--showduplicates', ...names]);
    if (/^(Error: )?No matching packages/im.test(answer.stderr)) return offers;
    const [, available = ''] = outputOf(this.#program, answer).split(/^Available packages.*$/im);
    for (const { name, version } of parseListing(available, this.normalize)) {
      const { candidate = version, versions = [] } = offers.get(name) ?? {};
      const newest = this.compare(version, candidate) > 0 ? version : candidate;
      offers.set(name, { candidate: newest, versions: [...versions, version] });
    }
    return offers;
  }

  async upgrades(): Promise<Map<string, string>> {
    const holds = this.options.update_holds ? ['--disableplugin=versionlock'] : [];
    const answer = await this.#run(['-q', '-y', ...holds, 'check-update']);
    const output = answer.status === UPDATES_EXIST ? answer.stdout : outputOf(this.#program, answer);
    const [upgrades = ''] = output.split(/^Obsoleting packages/im);
    return new Map(parseListing(upgrades, this.normalize).map(({ name, version }) => [name, version]));
  }

  async simulate(request: Request): Promise<Step[]> {
    const holds = request.liftsHolds ? ['--disableplugin=versionlock'] : [];
    const answer = await this.#run(['--assumeno', ...holds, ...this.#argumentsFor(request)]);
    // Having been told no, it fails even when all is well.
    const hasTable = /^Transaction Summary/m.test(answer.stdout);
    return parseTransaction(hasTable ? answer.stdout : outputOf(this.#program, answer), this.normalize);
  }

  async perform(request: Request): Promise<void> {
    outputOf(this.#program, await this.#run(['-y', ...this.#argumentsFor(request)]));
  }

  /** The plugin brings its list with it. dnf 5 needs no plugin. */
  missingForHolds(): Resource[] {
    const canHold = which('dnf5') !== undefined || HOLD_LISTS.some((path) => readSystemFile(path) !== undefined);
    return canHold ? [] : [{ kind: 'program', name: `${this.#program} versionlock` }];
  }

  async setHolds(names: readonly string[], hold: boolean): Promise<void> {
    outputOf(this.#program, await this.#run(['-y', 'versionlock', hold ? 'add' : 'delete', ...names]));
  }

  #argumentsFor({ action, targets }: Request): string[] {
    const { install_recommends, skip_verify } = this.options;
    return [
      ...(skip_verify ? ['--nogpgcheck'] : []),
      ...(install_recommends === undefined ? [] : [`--setopt=install_weak_deps=${Number(install_recommends)}`]),
      VERBS[action] ?? action,
      ...targets.map(specOf),
    ];
  }

  #selection(): string[] {
    const { fromrepo, enablerepo, disablerepo, disableexcludes, setopt } = selectionOf(this.options);
    return [
      ...(fromrepo ? ['*'] : disablerepo).map((name) => `--disablerepo=${name}`),
      ...(fromrepo ? [fromrepo] : enablerepo).map((name) => `--enablerepo=${name}`),
      ...(disableexcludes ? [`--disableexcludes=${disableexcludes}`] : []),
      ...setopt.map((setting) => `--setopt=${setting}`),
    ];
  }

  #run(args: readonly string[], selection = this.#selection()): Promise<Answer> {
    const env = Object.fromEntries(this.options.env ?? []);
    return attempt(this.#program, [...selection, ...args], this.context, { env, cwd: '/' });
  }
}

/** The version goes between a name and its architecture. */
function specOf({ name, version, file }: Target): string {
  const [, bare = name, arch = ''] =
    /^(.+)(\.(?:i[3-6]86|x86_64|aarch64|armv7hl|ppc64(?:le)?|s390x?))$/.exec(name) ?? [];
  return file ?? (version === undefined ? name : `${bare}-${version}${arch}`);
}
