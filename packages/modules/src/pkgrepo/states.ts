import { BrineError, str } from '@brine/core';
import { defineState, otherNamed, type DeclaredStateFunction, type Plan } from '@brine/functions';
import type { AnyContext } from '../host/context';
import { Packages } from '../pkg/packages';
import { planAptAbsence, planAptSource } from './apt';
import {
  identityParameters,
  REFUSED_BY_REPOS,
  repoParameters,
  type RepoArguments,
  type RepoIdentity,
} from './parameters';
import { planYumAbsence, planYumRepo } from './yum';

/** Formulas give one state the arguments of every system, so these are no slip on one with apt. */
const DNF_SETTINGS = /^(baseurl|mirrorlist|metalink|gpg\w+|repo_gpgcheck|failovermethod|priority)$/;

export function planRepo(args: RepoArguments, context: AnyContext): Promise<Plan> {
  if (args.enabled !== undefined && args.enabled === args.disabled)
    throw new BrineError('enabled and disabled contradict each other');
  const disabled = args.enabled === undefined ? args.disabled : !args.enabled;
  const packages = new Packages(context);
  return packages.manager.kind === 'apt' ? planAptSource(args, disabled, packages) : planYumRepo(args, disabled);
}

export function planAbsence(args: RepoIdentity, context: AnyContext): Promise<Plan> {
  const packages = new Packages(context);
  return packages.manager.kind === 'apt' ? planAptAbsence(args, packages) : planYumAbsence(args);
}

export const pkgrepoStates: readonly DeclaredStateFunction[] = [
  defineState({
    name: 'pkgrepo.managed',
    summary: 'Keeps a repository of apt or dnf configured, and with apt its key trusted.',
    parameters: repoParameters,
    refuses: REFUSED_BY_REPOS,
    plan(args, context) {
      const unused = context.grains.get('os_family') === 'Debian' ? [...args.settings.keys()] : [];
      for (const key of unused) if (!DNF_SETTINGS.test(str(key))) context.passOver(key);
      return planRepo(args, context);
    },
  }),
  defineState({
    name: 'pkgrepo.absent',
    summary: 'Keeps a repository of apt or dnf out of the settings. The keys of keyid go when it does.',
    parameters: {
      ...identityParameters,
      others: otherNamed('The arguments of pkgrepo.managed, which have no effect.'),
    },
    refuses: REFUSED_BY_REPOS,
    plan(args, context) {
      for (const key of args.others.keys())
        if (!Object.hasOwn(repoParameters, str(key)) && !DNF_SETTINGS.test(str(key))) context.passOver(key);
      return planAbsence(args, context);
    },
  }),
];
