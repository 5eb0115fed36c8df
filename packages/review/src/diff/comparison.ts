import type { Secrets } from '@brine/core';
import { foldOwnIds, inReadingOrder, keyOfFinding, Tally, type Finding, type Shared } from '../findings';
import { withoutSecrets } from '../inspect/notebook';
import { keyOfChange, type Change } from './change';
import { discreetly } from './discreet';

/** The changes that exactly these minions have. */
export interface Group {
  readonly minions: readonly string[];
  readonly changes: readonly Change[];
}

export interface DiffReport {
  /** Those that were compared, in whole or in part. */
  readonly minions: number;
  /** The largest first. */
  readonly groups: readonly Group[];
  /** What was not compared, and why. */
  readonly findings: readonly Shared<Finding>[];
}

/** Gathers what differs on each minion, and keeps each difference once. Nothing enters it with a secret. */
export class Comparison {
  readonly #changes = new Tally(keyOfChange);
  readonly #findings = new Tally(keyOfFinding);
  #minions = 0;

  addChanges(changes: readonly Change[], { id, secrets }: { id: string; secrets: Secrets }): void {
    this.#minions++;
    for (const change of changes) this.#changes.add(discreetly(change, secrets), id);
  }

  addFindings(findings: readonly Finding[], subject?: { id: string; secrets: Secrets }): void {
    for (const each of findings)
      this.#findings.add(subject ? withoutSecrets(each, subject.secrets) : each, subject?.id);
  }

  report(more: readonly Shared<Finding>[]): DiffReport {
    const groups = new Map<string, { minions: readonly string[]; changes: Change[] }>();
    for (const { minions, ...change } of this.#changes.list()) {
      const group = groups.get(minions.join('\0')) ?? { minions, changes: [] };
      groups.set(minions.join('\0'), group);
      group.changes.push(change);
    }
    return {
      minions: this.#minions,
      groups: [...groups.values()].sort((left, right) => right.minions.length - left.minions.length),
      findings: inReadingOrder([...foldOwnIds(this.#findings.list()), ...more]),
    };
  }
}

/** Those of a check's findings that leave something uncompared. The others are for `brine check` to tell. */
export function bearingOnDiff(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ level, leavesGap }) => level === 'unchecked' || leavesGap);
}
