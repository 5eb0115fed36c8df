import { struct } from '@brine/core';
import * as z from 'zod/mini';
import { MIB } from '../channel/message';

export const FILE_CHUNK_BYTES = MIB;

export const count = z.int().check(z.gte(0));
export const sha256 = z.string().check(z.regex(/^[0-9a-f]{64}$/));

export const manifestSchema = struct({
  files: z.map(z.string(), struct({ hash: sha256, size: count, mode: count })),
  directories: z.array(z.string()),
  symlinks: z.map(z.string(), z.string()),
});
export type Manifest = z.output<typeof manifestSchema>;
