import fs from 'node:fs';
import path from 'node:path';
import { catalogSchema, decodeAs, encode, makePrivateFolder, struct } from '@brine/core';
import * as z from 'zod/mini';
import type { Product } from '../states/finish';
import type { FileQuestion, MinionQuestion } from './questions';
import type { Evidence } from './recording';

const MOST_CATALOGS = 16;

const minionQuestion: z.ZodMiniType<MinionQuestion> = z.union([
  z.tuple([z.enum(['id', 'functions'])]),
  z.tuple([z.literal('function'), z.string()]),
  z.tuple([z.enum(['grains', 'pillar', 'opts', 'prevRet']), z.optional(z.string())]),
]);
const fileQuestion: z.ZodMiniType<FileQuestion> = z.union([
  z.tuple([z.literal('listing'), z.string()]),
  z.tuple([z.enum(['entry', 'contents']), z.string(), z.string()]),
]);

function answersTo<Question>(question: z.ZodMiniType<Question>) {
  return z.map(z.string(), struct({ question, answer: z.string() }));
}

/**
 * Keeps catalogs on disk for a masterless `salt-call`, which does not live to use a cache in memory. It is only a cache:
 * a file that cannot be written or read, or that another build wrote, costs a compile and nothing else.
 */
export class Shelf {
  constructor(
    private readonly folder: string,
    /** Differs for every build of Brine, and so stands for the format too. */
    private readonly build: string,
  ) {}

  take(request: string): { evidence: Evidence; product: Product } | undefined {
    const schema = struct({
      build: z.literal(this.build),
      minion: answersTo(minionQuestion),
      files: answersTo(fileQuestion),
      reach: struct({ environments: z.array(z.string()), hasConcat: z.boolean() }),
      catalog: catalogSchema,
    });
    try {
      const { minion, files, reach, catalog } = decodeAs(schema, fs.readFileSync(path.join(this.folder, request)));
      return {
        evidence: { minion, files, mine: new Map() },
        product: { kind: 'catalog', reach, catalog, delayed: undefined },
      };
    } catch {
      return undefined;
    }
  }

  put(request: string, { minion, files, mine }: Evidence, product: Product): void {
    if (product.kind !== 'catalog' || product.delayed || mine.size > 0) return;
    const { reach, catalog } = product;
    const draft = path.join(this.folder, `${request}.${process.pid}`);
    try {
      if (fs.readdirSync(makePrivateFolder(this.folder)).length >= MOST_CATALOGS) this.clear();
      fs.writeFileSync(draft, encode({ build: this.build, minion, files, reach, catalog }), { mode: 0o600 });
      fs.renameSync(draft, path.join(this.folder, request));
    } catch {
      this.clear();
    }
  }

  clear(): void {
    try {
      for (const name of fs.readdirSync(this.folder)) fs.rmSync(path.join(this.folder, name), { force: true });
    } catch {
      // There is nothing to clear, or it is not ours.
    }
  }
}
