import type { RenderLedger } from '@brine/compiler';
import { BrineError, bytesSchema, decodeAs, encode, struct } from '@brine/core';
import type { PartId } from '@brine/store';
import { seal, unseal } from '@brine/transport';
import * as z from 'zod/mini';
import type { RenderShelf } from './lasting-renders';
import { scopeSchema } from './messages';

const entrySchema = struct({ result: z.optional(bytesSchema), scope: z.optional(scopeSchema) });

/** The compiles of one minion's part in one job, sealed in the store, which holds them only while that part is open. */
export function storedLedger(store: RenderShelf, sealingKey: Uint8Array, part: PartId): RenderLedger<Uint8Array> {
  return {
    count: (target) => store.countRenders(part, target),
    add: (name, entry, target) => store.addRender(part, { name, target, sealed: seal(encode(entry), sealingKey) }),
    async find(name) {
      const sealed = await store.render(part, name);
      if (!sealed) return undefined;
      const entry = unseal(sealed, sealingKey);
      if (!entry) throw new BrineError("the job's record was sealed under another master key");
      return decodeAs(entrySchema, entry);
    },
  };
}
