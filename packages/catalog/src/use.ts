import type { Dict, Reference } from '@brine/core';
import type { Finder } from './finder';
import { itemAt } from './graph';
import { addTo } from './groups';
import type { WrittenState } from './written';

/** Copies arguments along `use` and `use_in`. A state's own win, and what it borrows it does not lend on. */
export function shareArguments(written: readonly WrittenState[], finder: Finder): WrittenState[] {
  const loans = new Map<number, Dict[]>();
  const pushed = new Map<Reference, Dict[]>();
  const offered = new Map<Reference, Dict>();
  const offerOf = (lender: Reference): Dict =>
    offered.get(lender) ?? combined(finder.statesIn(lender).map((index) => itemAt(written, index).state.args));

  written.forEach((each, index) => {
    for (const lender of findAll(each, 'use', finder)) {
      const offer = offerOf(lender);
      offered.set(lender, offer);
      addTo(loans, index, offer);
    }
    for (const borrowers of findAll(each, 'use_in', finder)) addTo(pushed, borrowers, each.state.args);
  });
  for (const [borrowers, offers] of pushed) {
    const offer = combined(offers);
    for (const index of finder.statesIn(borrowers)) addTo(loans, index, offer);
  }
  return written.map((each, index) => {
    const offers = loans.get(index);
    return offers ? { ...each, state: { ...each.state, args: combined([...offers, each.state.args]) } } : each;
  });
}

function findAll({ targets, warnings }: WrittenState, form: string, finder: Finder): Reference[] {
  return (targets.get(form) ?? []).flatMap((target) => {
    const found = finder.findNarrowly(target);
    if (found === undefined) warnings.push(finder.describeMiss(form, target));
    return found ?? [];
  });
}

function combined(mappings: readonly Dict[]): Dict {
  return new Map(mappings.flatMap((mapping) => [...mapping]));
}
