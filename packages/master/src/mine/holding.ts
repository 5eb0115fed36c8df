import { createHash } from 'node:crypto';
import { decodeAs, encode, repr, secretsIn, struct, valueSchema, type Value } from '@brine/core';
import type { StoredMineEdit } from '@brine/store';
import { mineAudienceSchema, namesRemovedBy, type MineEdit } from '@brine/target';
import { MIB, seal, unseal } from '@brine/transport';
import * as z from 'zod/mini';
import type { Audience, Audiences } from './audience';

const MOST_NAMES = 1000;
const LONGEST_NAME = 256;
const MOST_BYTES = MIB;

const publishedSchema = struct({
  value: valueSchema,
  audience: z.optional(mineAudienceSchema),
  secrets: z.array(z.string()),
});

type Published = z.output<typeof publishedSchema>;

export interface Entry {
  readonly value: Value;
  readonly audience: Audience | undefined;
  /** Those of its minion's secrets that the value holds. */
  readonly secrets: string[];
  readonly digest: string;
  readonly size: number;
}

/** What an edit comes to: the entries afterwards, what differs in the store, and what was left out. */
interface Revision {
  readonly entries: Map<string, Entry>;
  readonly stored: StoredMineEdit;
  readonly faults: string[];
}

/** One minion's part of the mine. It may hold what came from pillar, so it is stored sealed. */
export class Holding {
  entries = new Map<string, Entry>();
  /** Edits take turns, each measured against what the last one left. */
  lastEdit: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sealingKey: Uint8Array,
    private readonly audiences: Audiences,
  ) {}

  /** What was sealed under an earlier master key is unknown until its minion connects. */
  restore(name: string, sealed: Uint8Array): void {
    const bytes = unseal(sealed, this.sealingKey);
    if (bytes) this.entries.set(name, this.#entryOf(decodeAs(publishedSchema, bytes), bytes));
  }

  revise(edit: MineEdit, secrets: readonly string[]): Revision {
    const entries = new Map(this.entries);
    const remove = namesRemovedBy(edit, entries.keys());
    for (const name of remove) entries.delete(name);
    const put = new Map<string, Uint8Array>();
    const faults: string[] = [];

    let room = [...entries.values()].reduce((left, { size }) => left - size, MOST_BYTES);
    const place = (name: string, published: Published): boolean => {
      const bytes = encode(published);
      const old = entries.get(name);
      const growth = bytes.length - (old?.size ?? 0);
      if (growth > room || (!old && entries.size >= MOST_NAMES)) return false;
      const entry = this.#entryOf(published, bytes);
      if (entry.digest === old?.digest) return true;
      room -= growth;
      entries.set(name, entry);
      put.set(name, seal(bytes, this.sealingKey));
      return true;
    };
    for (const { name, value, audience } of edit.put.slice(0, MOST_NAMES + 1)) {
      if (name.length > LONGEST_NAME) faults.push(`a name in the mine may have at most ${LONGEST_NAME} characters`);
      else if (value === undefined || !place(name, { value, audience, secrets: secretsIn(value, secrets) })) {
        if (value !== undefined) faults.push(describeOverflow(name));
        // The old value must never stay under an audience that its minion has withdrawn.
        const old = entries.get(name);
        if (old && !place(name, { value: old.value, audience, secrets: old.secrets }) && entries.delete(name))
          remove.push(name);
      }
      const fault = entries.get(name)?.audience?.fault;
      if (fault !== undefined) faults.push(`nobody can read ${repr(name)}, because of its allow_tgt: ${fault}`);
    }
    return { entries, stored: { put, remove }, faults };
  }

  #entryOf({ value, audience, secrets }: Published, bytes: Uint8Array): Entry {
    const digest = createHash('sha256').update(bytes).digest('base64');
    return { value, secrets, audience: audience && this.audiences.of(audience), digest, size: bytes.length };
  }
}

function describeOverflow(name: string): string {
  return `${repr(name)} was not updated: a minion may publish ${MOST_NAMES} names and ${MOST_BYTES / MIB} MB in all`;
}
