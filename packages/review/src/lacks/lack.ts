import { compareText, type Place } from '@brine/core';
import { comparePlaces } from '../findings';

const KINDS = ['state function', 'execution function', 'argument', 'renderer', 'Python module'] as const;

/** Something that a tree uses, and that Brine does not have. */
export interface Lack {
  readonly kind: (typeof KINDS)[number];
  readonly name: string;
}

export interface PlacedLack extends Lack {
  readonly place?: Place | undefined;
}

export interface ListedLack extends Lack {
  readonly places: readonly Place[];
}

/** Each once. Reading the text finds the very line, so a compile's places count only in a file where it found none. */
export function listLacks(read: readonly PlacedLack[], met: readonly PlacedLack[]): ListedLack[] {
  const listed = new Map<string, Lack & { places: Place[] }>();
  const add = ({ kind, name, place }: PlacedLack, isSame: (one: Place, other: Place) => boolean): void => {
    const entry = listed.get(`${kind} ${name}`) ?? { kind, name, places: [] };
    listed.set(`${kind} ${name}`, entry);
    if (place && !entry.places.some((other) => isSame(place, other)))
      entry.places.push({ file: place.file, line: place.line });
  };
  for (const lack of read) add(lack, (one, other) => comparePlaces(one, other) === 0);
  for (const lack of met) add(lack, (one, other) => one.file === other.file);
  return [...listed.values()].sort(
    (left, right) => KINDS.indexOf(left.kind) - KINDS.indexOf(right.kind) || compareText(left.name, right.name),
  );
}
