import { struct } from '@brine/core';
import { MIB, request } from '@brine/transport';
import * as z from 'zod/mini';

export const toCrowd = {
  /** Makes the minions, with their keys and grains. They share the settings in `configDir`. */
  create: request('create', [struct({ configDir: z.string(), ids: z.array(z.string()) }), MIB], [z.null()]),
  connect: request('connect', [z.null()], [z.null()]),
  countConnected: request('count-connected', [z.null()], [z.int()]),
};
