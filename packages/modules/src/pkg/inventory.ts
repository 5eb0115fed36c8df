import { dict, type Dict } from '@brine/core';

/** Versions by package. With rpm, a kernel has several at once. */
export type Versions = ReadonlyMap<string, readonly string[]>;

/** What dpkg or rpm knows of one package. */
export interface PackageRecord {
  /** With its architecture, if that is not the host's own. */
  readonly name: string;
  readonly version: string;
  /** A `broken` package stopped halfway. Of a `removed` one only the config files are left. */
  readonly condition: 'installed' | 'broken' | 'removed';
  readonly provides: readonly string[];
}

/** One thing that a package manager says it would do. `add` keeps the other versions, and `replace` does not. */
export interface Step {
  readonly kind: 'add' | 'replace' | 'drop';
  readonly name: string;
  readonly version: string;
}

/** The packages of a host at one moment. */
export class Inventory {
  readonly installed: Versions;
  /** Those that are installed, and those that are broken. */
  readonly present: Versions;
  readonly removed: Versions;
  #providers: Map<string, string> | undefined;

  constructor(
    private readonly records: readonly PackageRecord[],
    readonly holds: ReadonlySet<string>,
  ) {
    this.installed = versionsOf(records.filter(({ condition }) => condition === 'installed'));
    this.present = versionsOf(records.filter(({ condition }) => condition !== 'removed'));
    this.removed = versionsOf(records.filter(({ condition }) => condition === 'removed'));
  }

  /** For each name that installed packages provide, one of them. */
  get providers(): ReadonlyMap<string, string> {
    return (this.#providers ??= new Map(
      this.records
        .filter(({ condition }) => condition === 'installed')
        .flatMap(({ name, provides }) => provides.map((provided) => [provided, name] as const)),
    ));
  }
}

function versionsOf(records: readonly PackageRecord[]): Versions {
  return afterSteps(
    new Map(),
    records.map(({ name, version }) => ({ kind: 'add', name, version })),
  );
}

export function afterSteps(before: Versions, steps: readonly Step[]): Versions {
  const after = new Map(before);
  for (const { kind, name, version } of steps) {
    const others = kind === 'replace' ? [] : (after.get(name) ?? []).filter((other) => other !== version);
    const versions = kind === 'drop' ? others : [...others, version].sort(inNumericOrder);
    if (versions.length > 0) after.set(name, versions);
    else after.delete(name);
  }
  return after;
}

function inNumericOrder(left: string, right: string): number {
  return left.localeCompare(right, 'en', { numeric: true });
}

/** A package's versions as Salt shows them. It is empty if there are none. */
export function versionText(versions: Versions, name: string): string {
  return versions.get(name)?.join(',') ?? '';
}

/** The old and new version of each package that differs, and of those that are to be shown `anyway`. */
export function versionChanges(before: Versions, after: Versions, anyway: readonly string[] = []): Map<string, Dict> {
  const names = [...new Set([...before.keys(), ...after.keys()])];
  const changed = names.filter((name) => versionText(before, name) !== versionText(after, name));
  const changeOf = (name: string): Dict => dict({ old: versionText(before, name), new: versionText(after, name) });
  return new Map([...changed, ...anyway].sort().map((name) => [name, changeOf(name)]));
}
