import { encode } from '@brine/core';
import type { KeyPair } from '../keys/key-pair';
import { seal, unseal } from '../keys/sealing';
import type { Role } from './messages';

/** What a minion vouches for. ZeroMQ does not say which key a message came under, so the proof names the connection. */
export interface Claim {
  /** Chosen by the master for this connection alone, so that a proof cannot be used again. */
  readonly challenge: string;
  readonly routingId: string;
  readonly id: string;
  readonly role: Role;
}

export function prove(claim: Claim, minionKeys: KeyPair, masterKey: string): Buffer {
  return seal(statement(claim), minionKeys.sharedKey(masterKey));
}

export function isProved(claim: Claim, proof: Uint8Array, masterKeys: KeyPair, minionKey: string): boolean {
  const opened = unseal(proof, masterKeys.sharedKey(minionKey));
  return opened !== undefined && statement(claim).equals(opened);
}

// Both directions share one box key, so the statement says which way it goes.
function statement({ challenge, routingId, id, role }: Claim): Buffer {
  return encode(['brine hello, minion to master', challenge, routingId, id, role]);
}
