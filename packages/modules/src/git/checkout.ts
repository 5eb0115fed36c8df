import { readdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { BrineError, describeError, dict, maskPasswords, parseSaltUrl, type Dict } from '@brine/core';
import type { Arguments, ChangePlan, NeedsPlan, Outcome, Plan, PlanContext, Resource } from '@brine/functions';
import { folderResource } from '../file/folders';
import { Accounts } from '../host/accounts';
import { missingPrograms } from '../host/act';
import { absolutePath, entryAt, targetAt } from '../host/paths';
import { temporaryPath } from '../host/replace-file';
import { needs } from '../plans';
import { addressOf, type checkoutParameters } from './parameters';
import { Git } from './repository';

/** A repository's address, and the folder that is to hold a clone of it. */
export interface Checkout {
  readonly url: string;
  /** The address as a return may show it. */
  readonly shown: string;
  readonly target: string;
  /** For planning. */
  readonly look: Git;
  readonly git: Git;
}

type CheckoutArguments = Arguments<typeof checkoutParameters>;

export async function checkoutOf(args: CheckoutArguments, context: PlanContext): Promise<Checkout> {
  const [url, target] = [addressOf(args.name, args), await absolutePath(args.target)];
  context.foresight.relyOn(target);
  if (entryAt(target) && !targetAt(target)?.isDirectory()) throw new BrineError(`${target} exists and is not a folder`);
  // In a checkout that is damaged, git would otherwise go on to one that encloses it.
  const env = { GIT_CEILING_DIRECTORIES: dirname(target) };
  const git = new Git({ cwd: target, user: args.user, identity: args.identity, env }, context);
  const look = git.with({ onlyLooks: true, cwd: isRepository(target) || isRepository(target, true) ? target : '/' });
  return { url, shown: maskPasswords(args.name), target, git, look };
}

export function isRepository(path: string, isBare = false): boolean {
  return (isBare ? ['HEAD', 'refs'] : ['.git']).every((name) => targetAt(join(path, name)));
}

/** What git cannot run without. */
export async function missingForGit(user: string | undefined, context: PlanContext): Promise<Resource[]> {
  const isKnown = !user || (await Accounts.of(context).user(user));
  return [...missingPrograms('git'), ...(isKnown ? [] : [{ kind: 'user', name: user } as const])];
}

/** The plan of a state that cannot even ask the repository yet, or undefined when it can. */
export async function unlessReachable(
  { url, shown, target }: Checkout,
  { user, identity }: CheckoutArguments,
  changes: Dict,
  context: PlanContext,
): Promise<NeedsPlan | undefined> {
  const keys = await Promise.all(identity.filter((key) => !parseSaltUrl(key)).map(absolutePath));
  const missing: Resource[] = [
    ...(await missingForGit(user, context)),
    ...keys.filter((key) => !targetAt(key)).map((name) => ({ kind: 'file', name }) as const),
    ...(isAbsolute(url) && !targetAt(url) && !targetAt(`${url}.git`) ? [folderResource(url)] : []),
  ];
  const pending = { comment: `${target} would follow ${shown}`, changes, expected: null, ...effectsOn(target) };
  return missing.length > 0 ? needs(missing, pending) : undefined;
}

export function effectsOn(target: string): Pick<ChangePlan, 'creates' | 'hasUnknownEffects'> {
  return { creates: [folderResource(target)], hasUnknownEffects: true };
}

/** What is in a folder that a new repository is to take. Unless that is `forced`, there must be nothing. */
export function occupantsOf(target: string, isForced: boolean, forcing: string): string[] {
  const occupants = targetAt(target) ? readdirSync(target) : [];
  if (occupants.length === 0 || (isForced && target !== '/')) return occupants;
  throw new BrineError(`${target} is neither empty nor a git repository; ${forcing} removes what is in it`);
}

export interface Cloning {
  readonly options: readonly string[];
  readonly isForced: boolean;
  /** The changes that the clone itself makes. */
  readonly cloned: Dict;
  /** What is done in the new clone, and the changes that it is expected to bring. */
  readonly sequel?: { readonly foreseen: Dict; readonly isCertain: boolean; readonly finish: () => Promise<Dict> };
}

export function newClone({ shown, target }: Checkout): Dict {
  return dict({ new: `${shown} => ${target}` });
}

export function planClone(checkout: Checkout, { options, isForced, cloned, sequel }: Cloning): Plan {
  const { shown, target } = checkout;
  const occupants = occupantsOf(target, isForced, 'force_clone');
  const changes = new Map([...dict({ 'forced clone': occupants.length > 0 || undefined }), ...cloned]);
  return {
    kind: 'change',
    comment: `Repository ${shown} would be cloned to ${target}`,
    changes: new Map([...changes, ...(sequel?.foreseen ?? [])]),
    expected: sequel?.isCertain === false ? null : true,
    ...effectsOn(target),
    async apply(): Promise<Outcome> {
      await clone(checkout, options, occupants);
      try {
        const more = (await sequel?.finish()) ?? [];
        return { result: true, comment: `${shown} cloned to ${target}`, changes: new Map([...changes, ...more]) };
      } catch (error) {
        return { result: false, comment: `${shown} cloned to ${target}, but ${describeError(error)}`, changes };
      }
    },
  };
}

/** What is in the target goes only once the clone is whole. */
async function clone(
  { git, url, target }: Checkout,
  options: readonly string[],
  occupants: readonly string[],
): Promise<void> {
  const place = occupants.length > 0 ? temporaryPath(target) : target;
  await git.with({ cwd: '/' }).run('clone', '--quiet', ...options, '--', url, place);
  if (place === target) return;
  for (const name of readdirSync(target))
    if (name !== basename(place)) await rm(join(target, name), { recursive: true });
  for (const name of readdirSync(place)) await rename(join(place, name), join(target, name));
  await rm(place, { recursive: true });
}

export async function updateSubmodules(git: Git): Promise<void> {
  await git.run('submodule', 'update', '--init', '--recursive');
}
