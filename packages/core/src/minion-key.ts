/** A key is denied when another already stands for its id. */
export const KEY_STATES = ['accepted', 'denied', 'pending', 'rejected'] as const;

export type KeyState = (typeof KEY_STATES)[number];

export interface KeyRecord {
  readonly id: string;
  /** In base64. */
  readonly publicKey: string;
  readonly state: KeyState;
}
