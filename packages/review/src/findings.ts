import { compareText, excerpt, type BrineError, type Place } from '@brine/core';
import { groupAlike } from '@brine/output';

const MOST_TOLD_APART = 3;

export const LEVELS = ['fault', 'warning', 'unchecked'] as const;

export type Level = (typeof LEVELS)[number];

/** One thing that a review has to say. */
export interface Finding {
  readonly level: Level;
  readonly message: string;
  /** Its file is named from the top of the tree, as in `salt/web/init.sls`. */
  readonly place?: Place | undefined;
  /** Lines that explain. They may differ between minions that have the same finding. */
  readonly detail?: readonly string[] | undefined;
  /** Set when states or a file were left out because of it. */
  readonly leavesGap?: boolean | undefined;
  /** The files of the tree that were not read to their end because of it. */
  readonly unread?: readonly string[] | undefined;
  /** Which of two trees it is about, if only one. */
  readonly side?: 'old' | 'new' | undefined;
}

/** With no minions, it is about the tree as a whole. */
export type Shared<T> = T & { readonly minions: readonly string[] };

/** Keeps each distinct thing once, with the minions that it was seen on. */
export class Tally<T> {
  readonly #seen = new Map<string, { readonly first: T; readonly minions: Set<string> }>();

  constructor(private readonly keyOf: (item: T) => string) {}

  add(item: T, minion?: string): void {
    const key = this.keyOf(item);
    const entry = this.#seen.get(key) ?? { first: item, minions: new Set() };
    this.#seen.set(key, entry);
    if (minion !== undefined) entry.minions.add(minion);
  }

  list(): Shared<T>[] {
    return Array.from(this.#seen.values(), ({ first, minions }) => ({ ...first, minions: [...minions] }));
  }
}

export function keyOfFinding({ level, side, place, message }: Finding): string {
  return [level, side, place?.file, place?.line, message].join('\0');
}

/** A finding that names the minion it hits is one finding, once it has hit more than a few. */
export function foldOwnIds(findings: readonly Shared<Finding>[]): Shared<Finding>[] {
  const lone = findings.flatMap((finding) => {
    const [minion, another] = finding.minions;
    return minion !== undefined && another === undefined ? { minion, finding } : [];
  });
  const folded = new Map<Finding, Shared<Finding>[]>();
  const likeness = ({ finding }: (typeof lone)[number]) => [keyOfFinding({ ...finding, message: '' }), finding.message];
  for (const { members, shared } of groupAlike(lone, likeness)) {
    if (members.length <= MOST_TOLD_APART) continue;
    const [{ finding: first }] = members;
    const [message, minions] = [shared(first.message), members.map(({ minion }) => minion)];
    for (const { finding } of members) folded.set(finding, finding === first ? [{ ...first, message, minions }] : []);
  }
  return findings.flatMap((finding) => folded.get(finding) ?? finding);
}

export function inReadingOrder(findings: readonly Shared<Finding>[]): Shared<Finding>[] {
  return findings.toSorted(
    (left, right) => LEVELS.indexOf(left.level) - LEVELS.indexOf(right.level) || comparePlaces(left.place, right.place),
  );
}

export function comparePlaces(left: Place | undefined, right: Place | undefined): number {
  return compareText(left?.file ?? '', right?.file ?? '') || (left?.line ?? 0) - (right?.line ?? 0);
}

/** The line that an error quotes, and how the compile came to it. */
export function detailOf({ sourceLine, place, trail }: BrineError): string[] {
  return [...(sourceLine === undefined ? [] : excerpt(sourceLine, place?.column)), ...trail];
}
