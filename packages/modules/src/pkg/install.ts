import { BrineError, dict, str, type Dict } from '@brine/core';
import { alreadyRight, type Plan } from '@brine/functions';
import { missingLocalSources } from '../file/awaited-source';
import type { AnyContext } from '../host/context';
import { needs, onceThere } from '../plans';
import { holdChange, setHolds } from './holds';
import { afterSteps, versionChanges, type Inventory, type Step, type Versions } from './inventory';
import { Refusal, type PackageManager, type Request, type Target } from './manager';
import { wantedFromFile } from './package-files';
import { Packages } from './packages';
import { fittingVersion, targetsFor, type InstallOptions } from './targets';
import { carryOut, checkRoot, planAfterRefusal, wouldInstall } from './transaction';
import { wantedBy, type Wanted } from './wanted';

export type InstallArguments = InstallOptions & { readonly name?: string | undefined };

/** What a state has left to do. */
interface Work {
  readonly due: readonly Wanted[];
  /** Those that are right, and are to be installed again. */
  readonly again: readonly Wanted[];
  /** Those whose hold is not as `hold` says. */
  readonly wrongHolds: readonly string[];
}

/** Plans for packages to be installed. With `unversioned`, that is the version of those that are given none. */
export async function planInstall(args: InstallArguments, context: AnyContext, unversioned?: 'latest'): Promise<Plan> {
  const packages = new Packages(context, args);
  const { sources = [] } = args;
  if (sources.length > 0 && args.pkgs?.length) throw new BrineError('only one of pkgs and sources can be given');
  const awaited = planWithoutFiles(args);
  if (awaited) return awaited;
  const wanted: Wanted[] = sources.length > 0 ? [] : wantedBy(args, packages.manager);
  for (const source of sources) wanted.push(await wantedFromFile(source, args, packages));
  if (wanted.length === 0) return alreadyRight('No packages to install provided');

  let names = wanted.map(({ name }) => name);
  try {
    const work = await workFor(wanted, args, packages, unversioned);
    if (work.due.length + work.again.length + work.wrongHolds.length === 0)
      return alreadyRight(`All specified packages are already ${unversioned ? 'up-to-date' : 'installed'}`);
    if (work.due.length > 0) names = work.due.map(({ name }) => name);
    checkRoot();
    return await planWork(work, args, packages);
  } catch (error) {
    return planAfterRefusal(packages, names, error);
  }
}

/** A package file on this host may be one that an earlier state is about to make. */
function planWithoutFiles({ sources = [] }: InstallArguments): Plan | undefined {
  const missing = missingLocalSources(sources.map(({ detail = '' }) => detail));
  if (missing.length === 0) return undefined;
  const names = sources.map(({ name }) => name);
  const changes = new Map(names.map((name) => [name, dict({ old: null, new: null })]));
  return needs(missing, { comment: wouldInstall(names), changes, expected: null, hasUnknownEffects: true });
}

async function workFor(
  all: readonly Wanted[],
  args: InstallArguments,
  packages: Packages,
  unversioned?: 'latest',
): Promise<Work> {
  const { installed, holds } = await packages.inventory();
  const due: Wanted[] = [];
  const again: Wanted[] = [];
  const wrongHolds: string[] = [];
  for (const written of all) {
    const name = written.fetch ? written.name : await packages.realName(written.name, args.resolve_capabilities);
    if (args.only_upgrade && !installed.has(name)) continue;
    const wanted = { ...written, name, version: written.version ?? unversioned };
    const version = await fittingVersion(wanted, args, packages);
    if (version === undefined) due.push(wanted);
    else if (args.reinstall) again.push({ ...wanted, version });
    if (args.hold === !holds.has(name)) wrongHolds.push(name);
  }
  return { due, again, wrongHolds };
}

async function planWork({ due, again, wrongHolds }: Work, args: InstallArguments, packages: Packages): Promise<Plan> {
  const { manager } = packages;
  const before = await packages.inventory();
  const names = [...due, ...again].map(({ name }) => name);
  const lifted = liftedHolds(names, before, args, manager);
  if (names.length > 0) await packages.refresh();
  const liftsHolds = lifted.length > 0;
  const targets = await targetsFor(due, args, packages);
  const requests = [
    { action: 'install', targets, liftsHolds } as const,
    { action: 'reinstall', targets: await targetsFor(again, args, packages), liftsHolds } as const,
  ].filter((request) => request.targets.length > 0);
  const predicted = await predict(requests, before.installed, packages);
  const virtual = wrongHolds.find((name) => args.hold && !predicted.has(name));
  if (virtual !== undefined) throw new BrineError(`${virtual} is a virtual package, so it cannot be held`);

  const reinstalled = again.map(({ name }) => name);
  const changesTo = (versions: Versions, moved: readonly string[], anyway: readonly string[]): Dict =>
    withHolds(versionChanges(before.installed, versions, anyway), moved, holdChange(args.hold === true, manager));
  const holding = `${args.hold ? 'held' : 'unheld'}: ${wrongHolds.join(', ')}`;
  const summary = (verb: string): string =>
    [names.length > 0 && `installed/updated: ${names.join(', ')}`, wrongHolds.length > 0 && holding]
      .flatMap((part) => (part ? [`The following packages ${verb} ${part}`] : []))
      .join('\n');
  let wasPerformed = false;
  const work = async (): Promise<void> => {
    await setHolds(manager, lifted, false);
    try {
      for (const request of requests) await manager.perform(request);
      wasPerformed = true;
    } finally {
      await setHolds(manager, lifted, true);
    }
    await setHolds(manager, wrongHolds, args.hold === true);
  };
  return onceThere(args.hold && wrongHolds.length > 0 ? manager.missingForHolds() : [], {
    kind: 'change',
    comment: summary('would be'),
    changes: changesTo(predicted, wrongHolds, reinstalled),
    hasUnknownEffects: names.length > 0,
    apply: () =>
      carryOut(packages, work, {
        changesTo: ({ installed, holds }) =>
          changesTo(
            installed,
            wrongHolds.filter((name) => holds.has(name) === args.hold),
            wasPerformed ? reinstalled : [],
          ),
        failuresIn: (after) => [
          ...new Set([
            ...targets.filter((target) => !isReached(target, after)).map(({ name }) => name),
            ...wrongHolds.filter((name) => after.holds.has(name) !== args.hold),
          ]),
        ],
        done: summary('were'),
        failed: 'The following packages failed to install/update',
      }),
  });
}

/** The holds that have to be off while the packages change. */
function liftedHolds(
  names: string[],
  { holds }: Inventory,
  args: InstallArguments,
  { kind }: PackageManager,
): string[] {
  const held = names.filter((name) => holds.has(name));
  if (held.length === 0 || args.hold === false || (args.update_holds ?? kind === 'apt')) return held;
  throw new BrineError(`These packages are held, and change only with update_holds: True: ${held.join(', ')}`);
}

/** What would be installed afterwards. A package manager may agree to a request and yet leave a package out. */
async function predict(requests: readonly Request[], before: Versions, packages: Packages): Promise<Versions> {
  let after = before;
  for (const request of requests) {
    const steps = await packages.simulate(request);
    for (const { name, version } of request.targets) {
      // With no version, the name may be a virtual one, which another package answers.
      const isMeant = (step: Step): boolean =>
        version === undefined || (step.name === name && step.version === version);
      if (!steps.some((step) => step.kind !== 'drop' && isMeant(step)))
        throw new Refusal(`The package manager would not ${request.action} ${name} ${version ?? ''}`.trim());
    }
    after = afterSteps(after, steps);
  }
  return after;
}

function isReached({ name, version }: Target, { installed, providers }: Inventory): boolean {
  return version === undefined
    ? installed.has(name) || providers.has(name)
    : installed.get(name)?.includes(version) === true;
}

/** As in Salt, a change of hold stands on a line of its own under a change of version. */
function withHolds(changes: Map<string, Dict>, names: readonly string[], hold: Dict): Dict {
  for (const name of names) {
    const lines = (side: string): string =>
      [changes.get(name)?.get(side), hold.get(side)].flatMap((line) => (line ? [str(line)] : [])).join('\n');
    changes.set(name, dict({ old: lines('old'), new: lines('new') }));
  }
  return changes;
}
