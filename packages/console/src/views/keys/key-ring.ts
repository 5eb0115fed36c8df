import * as z from 'zod/mini';
import { ApiFault, type Api } from '../../api';
import { inNaturalOrder } from '../../words';

export type KeyAction = 'Accept' | 'Reject' | 'Delete';

interface Section {
  /** As the wheel functions know it. */
  readonly name: string;
  readonly state: string;
  readonly label: string;
  readonly tone: string;
  readonly actions: readonly KeyAction[];
}

/** Those that await a decision come first. */
export const SECTIONS: readonly Section[] = [
  { name: 'minions_pre', state: 'pending', label: 'Pending', tone: 'pending', actions: ['Accept', 'Reject', 'Delete'] },
  { name: 'minions_denied', state: 'denied', label: 'Denied', tone: 'bad', actions: ['Delete'] },
  { name: 'minions_rejected', state: 'rejected', label: 'Rejected', tone: 'absent', actions: ['Accept', 'Delete'] },
  { name: 'minions', state: 'accepted', label: 'Accepted', tone: 'good', actions: ['Reject', 'Delete'] },
];

const CALLS = {
  Accept: ['key.accept_dict', { include_rejected: true }],
  Reject: ['key.reject_dict', { include_accepted: true }],
  Delete: ['key.delete_dict', {}],
} as const;

export interface Key {
  readonly id: string;
  readonly fingerprint: string;
  readonly section: Section;
}

const fingerprintsSchema = z.record(z.string(), z.record(z.string(), z.string()));

export function identityOf({ section, id, fingerprint }: Key): string {
  return `${section.name} ${fingerprint} ${id}`;
}

export async function listKeys(api: Api, signal?: AbortSignal): Promise<Key[]> {
  const bySection = await api.wheel('key.finger', { match: '*' }, fingerprintsSchema, signal);
  return SECTIONS.flatMap((section) =>
    Object.entries(bySection[section.name] ?? {})
      .map(([id, fingerprint]) => ({ id, fingerprint, section }))
      .sort((a, b) => inNaturalOrder(a.id, b.id)),
  );
}

/** The wheel goes by ids, so this first checks that each id still has the key that the user was shown. */
export async function changeKeys(api: Api, action: KeyAction, keys: readonly Key[]): Promise<void> {
  const current = new Set((await listKeys(api)).map(identityOf));
  const gone = keys.find((key) => !current.has(identityOf(key)));
  if (gone) throw new ApiFault(`the key of ${gone.id} has changed since it was shown, so nothing was done`);
  const idsIn = (wanted: Section): string[] => keys.filter(({ section }) => section === wanted).map(({ id }) => id);
  const match = Object.fromEntries(SECTIONS.map((section) => [section.name, idsIn(section)]));
  const [fun, options] = CALLS[action];
  await api.wheel(fun, { match, ...options }, z.unknown());
}
