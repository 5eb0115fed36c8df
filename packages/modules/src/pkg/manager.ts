import { BrineError, type Value } from '@brine/core';
import type { Resource } from '@brine/functions';
import { describeFailure } from '../host/act';
import type { Answer } from '../host/query';
import type { Inventory, Step } from './inventory';
import type { ManagerOptions } from './parameters';

/** A package as a package manager is told of it. */
export interface Target {
  readonly name: string;
  /** One exact version. */
  readonly version?: string | undefined;
  /** The file to install it from. */
  readonly file?: string | undefined;
}

/** One run of a package manager. */
export interface Request {
  readonly action: 'install' | 'reinstall' | 'remove' | 'purge' | 'upgrade' | 'dist-upgrade' | 'autoremove';
  readonly targets: readonly Target[];
  /** Set when the holds on the targets will have been lifted. */
  readonly liftsHolds?: boolean;
}

/** What the repositories have of a package. A virtual one has no versions. */
export interface Offer {
  /** The version that would be installed if none were named. */
  readonly candidate: string | undefined;
  readonly versions: readonly string[];
}

/** What differs between apt and dnf. Each method asks afresh. */
export interface PackageManager {
  readonly kind: 'apt' | 'dnf';
  /** Where the repositories, their keys and the choice between them are set. */
  readonly settings: string;
  readonly fileExtension: string;
  /** What Salt reports as the opposite of `hold`. */
  readonly unheld: string;
  /** The name without the host's own architecture. */
  readonly normalize: (name: string) => string;
  compare(left: string, right: string, ignoreEpoch?: boolean): number;
  inventory(): Promise<Inventory>;
  /** The name and version of the package in a file. */
  inspect(file: string): Promise<{ name: string; version: string }>;
  filesOf(name: string): Promise<string[]>;
  ownerOf(path: string): Promise<string>;
  /** Brings the index of the repositories up to date. */
  refresh(): Promise<Value>;
  offers(names: readonly string[]): Promise<Map<string, Offer>>;
  /** The newer version of each installed package that has one. */
  upgrades(inventory: Inventory): Promise<Map<string, string>>;
  /** What `perform` would do. It throws if that would be refused. */
  simulate(request: Request): Promise<Step[]>;
  perform(request: Request): Promise<void>;
  /** What has to be installed before a package can be held. */
  missingForHolds(): Resource[];
  setHolds(names: readonly string[], hold: boolean): Promise<void>;
}

/** The options that decide which packages are on offer. */
export function selectionOf({ fromrepo, repo, enablerepo, disablerepo, disableexcludes, setopt }: ManagerOptions) {
  return { fromrepo: fromrepo ?? repo, enablerepo, disablerepo, disableexcludes, setopt };
}

/** The package manager's no, as against a fault in a state's arguments. */
export class Refusal extends BrineError {}

/** The output of a program that has to have succeeded. */
export function outputOf(program: string, answer: Answer): string {
  if (answer.status !== 0) throw new Refusal(describeFailure(program, answer));
  return answer.stdout;
}

export function linesOf(output: string): string[] {
  return output.split('\n').filter((line) => line !== '');
}
