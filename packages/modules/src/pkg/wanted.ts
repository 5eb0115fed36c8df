import { BrineError, isGlob, matchesGlob } from '@brine/core';
import type { Arguments } from '@brine/functions';
import type { Offer, PackageManager } from './manager';
import type { choiceParameters, Listed } from './parameters';

/** A package that a state names. */
export interface Wanted {
  readonly name: string;
  /** As it was written: a version, conditions, or `latest`. */
  readonly version?: string | undefined;
  /** Gives the file to install it from. */
  readonly fetch?: () => Promise<string>;
}

export type Choice = Arguments<typeof choiceParameters> & { readonly name?: string | undefined };

/** To apt, a dash at the end of a name means "remove". */
const PACKAGE_NAME = /^[\w*?[][\w.+:~^()*?[\]!-]*(?<!-)$/;

export function checkName(name: string, { globs = false } = {}): string {
  if (!PACKAGE_NAME.test(name)) throw new BrineError(`'${name}' is not the name of a package`);
  if (!globs && isGlob(name)) throw new BrineError(`'${name}' is a glob, which can only name packages to remove`);
  return name;
}

/** The packages of `pkgs`, or else the one of `name`. Of two with one name, the later counts. */
export function wantedBy(choice: Choice, manager: PackageManager, { globs = false } = {}): Wanted[] {
  const { name, version, pkgs, normalize } = choice;
  if (name === undefined && !pkgs) throw new BrineError('no package is named');
  const listed: readonly Listed[] = pkgs ?? [{ name: name ?? '', detail: version === '' ? undefined : version }];
  const wanted = listed.map((item): Wanted => {
    const [, bare = item.name, attached] = /^([^=]+)=(.+)$/.exec(item.name) ?? [];
    checkName(bare, { globs });
    return { name: normalize ? manager.normalize(bare) : bare, version: item.detail ?? attached };
  });
  return [...new Map(wanted.map((each) => [each.name, each])).values()];
}

const ORDERS: Readonly<Record<string, readonly number[]>> = {
  '': [0],
  '=': [0],
  '==': [0],
  '!=': [-1, 1],
  '<>': [-1, 1],
  '<': [-1],
  '<<': [-1],
  '<=': [-1, 0],
  '>': [1],
  '>>': [1],
  '>=': [0, 1],
};

interface Leniency {
  readonly ignore_epoch?: boolean | undefined;
  readonly allow_updates?: boolean;
}

/** The test of a version against conditions such as `>=1.2,<2` or `1.2*`. */
export function versionTest(
  written: string,
  manager: Pick<PackageManager, 'compare'>,
  { ignore_epoch, allow_updates }: Leniency,
): (version: string) => boolean {
  const conditions = written.split(',');
  const tests = conditions.map((condition) => {
    const [, operator = '', bound = ''] = /^\s*([<>=!]*)\s*([\w*][\w.+:~^*?[\]-]*)\s*$/.exec(condition) ?? [];
    const orders = ORDERS[operator];
    if (!bound || !orders) throw new BrineError(`'${written}' is neither a version nor conditions such as >=1.2,<2`);
    const isExact = orders.length === 1 && orders[0] === 0;
    const allowed = isExact && allow_updates && conditions.length === 1 ? [0, 1] : orders;
    const ignoreEpoch = ignore_epoch ?? !/[<>:]/.test(condition);
    return (version: string): boolean => {
      const matches = [version, ...(ignoreEpoch ? [version.replace(/^\d+:/, '')] : [])].some((spelling) =>
        matchesGlob(bound, spelling),
      );
      return allowed.includes(matches ? 0 : manager.compare(version, bound, ignoreEpoch) || (isGlob(bound) ? -1 : 0));
    };
  });
  return (version) => tests.every((test) => test(version));
}

/** The package manager's own choice if it fits, since pins and priorities went into that, and else the newest. */
export function bestVersion(offer: Offer, fits: (version: string) => boolean, manager: PackageManager) {
  if (offer.candidate !== undefined && fits(offer.candidate)) return offer.candidate;
  return offer.versions.filter(fits).sort((a, b) => manager.compare(b, a))[0];
}
