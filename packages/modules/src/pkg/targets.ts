import type { Arguments } from '@brine/functions';
import { Refusal, type Offer, type Target } from './manager';
import type { Packages } from './packages';
import type { installParameters } from './parameters';
import { bestVersion, versionTest, type Wanted } from './wanted';

export type InstallOptions = Arguments<typeof installParameters>;

const MOST_VERSIONS_SHOWN = 10;

/** The version of a package that is installed and will do, if there is one. */
export async function fittingVersion(
  { name, version, fetch }: Wanted,
  options: InstallOptions,
  packages: Packages,
): Promise<string | undefined> {
  const installed = (await packages.inventory()).installed.get(name) ?? [];
  if (version === undefined) return installed.at(-1);
  if (fetch) return installed.find((each) => each === version);
  if (version !== 'latest') return installed.findLast(versionTest(version, packages.manager, options));
  if (installed.length === 0) return undefined;
  await packages.refresh();
  return (await packages.upgrades()).has(name) ? undefined : installed.at(-1);
}

/** What to ask the package manager for. It refuses what the repositories do not have. */
export async function targetsFor(
  due: readonly Wanted[],
  options: InstallOptions,
  packages: Packages,
): Promise<Target[]> {
  const offers = await packages.manager.offers(due.filter(({ fetch }) => !fetch).map(({ name }) => name));
  // dnf lists no virtual names, so it has the last word on those that it does not list.
  const unknown = due.filter(
    ({ name, version = 'latest', fetch }) =>
      !fetch && !offers.has(name) && (packages.manager.kind === 'apt' || version !== 'latest'),
  );
  if (unknown.length > 0) throw new Refusal(`No repository has ${unknown.map(({ name }) => name).join(', ')}`);
  const targets: Target[] = [];
  for (const wanted of due) targets.push(await targetFor(wanted, offers.get(wanted.name), options, packages));
  return targets;
}

async function targetFor(
  { name, version, fetch }: Wanted,
  offer: Offer | undefined,
  options: InstallOptions,
  packages: Packages,
): Promise<Target> {
  if (fetch) return { name, version, file: await fetch() };
  if (version === undefined || !offer) return { name };
  if (version === 'latest') {
    const isInstalled = (await packages.inventory()).installed.has(name);
    return { name, version: isInstalled ? (await packages.upgrades()).get(name) : undefined };
  }
  const { manager } = packages;
  const bestOf = (allow_updates: boolean) =>
    bestVersion(offer, versionTest(version, manager, { ...options, allow_updates }), manager);
  const best = bestOf(false) ?? bestOf(options.allow_updates);
  if (best !== undefined) return { name, version: best };
  const offered = offer.versions.toSorted((a, b) => manager.compare(b, a)).slice(0, MOST_VERSIONS_SHOWN);
  throw new Refusal(`No version of ${name} matches ${version} (available: ${offered.join(', ') || 'none'})`);
}
