import { BrineError, type KeyRecord } from '@brine/core';
import type { KeyEdit } from '@brine/store';
import { fingerprint } from '@brine/transport';

/** A key that came over a channel which the operator trusts. */
export type VouchedKey = Omit<KeyRecord, 'state'>;

/** The edit that accepts all of `vouched`. If any goes against an earlier decision there is none, and this names each. */
export function planImport(
  vouched: readonly VouchedKey[],
  known: readonly KeyRecord[],
): Required<Omit<KeyEdit, 'seen'>> {
  const knownById = new Map<string, KeyRecord[]>();
  for (const key of known) knownById.set(key.id, [...(knownById.get(key.id) ?? []), key]);
  const decided = known.filter(({ state }) => state === 'accepted' || state === 'rejected');
  const decidedByKey = new Map(decided.map((key) => [key.publicKey, key]));

  const conflicts: string[] = [];
  const [remove, put]: [KeyRecord[], KeyRecord[]] = [[], []];
  for (const { id, publicKey } of vouched) {
    const ofId = knownById.get(id) ?? [];
    const standing = ofId.find(({ state }) => state !== 'denied');
    const isOther = standing !== undefined && standing.publicKey !== publicKey;
    if (standing?.state === 'rejected') conflicts.push(`${id} has been rejected`);
    else if (standing?.state !== 'accepted') {
      // A host that was cloned with its key could pass for the original.
      const twin = decidedByKey.get(publicKey);
      if (twin) conflicts.push(`${id} has the key that is ${twin.state} for ${twin.id}`);
      remove.push(...ofId);
      put.push({ id, publicKey, state: 'accepted' });
      // Someone else has asked under this id, which the operator should get to see.
      if (isOther) put.push({ ...standing, state: 'denied' });
    } else if (isOther) {
      conflicts.push(
        `${id} is accepted with ${fingerprint(standing.publicKey)}, and the import has ${fingerprint(publicKey)}`,
      );
    }
  }
  if (conflicts.length === 0) return { remove, put };
  const heading = 'no key was imported. Delete each key that no longer holds, or leave its minion out:';
  throw new BrineError([heading, ...conflicts].join('\n  '));
}
