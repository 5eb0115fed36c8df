import { bytesSchema, callSchema, compileRequestSchema, dictSchema, logLineSchema } from '@brine/core';
import { pillarRequestSchema, struct, valueSchema } from '@brine/core';
import { MAX_MESSAGE_BYTES as LARGE, MIB, notice, request } from '@brine/transport';
import * as z from 'zod/mini';
import { reactionsSchema } from '../reactor/reaction';

/** Host calls that the master itself answers. */
export const MINE_QUERY = 'mine:query';
export const RUNNER_CALL = 'saltutil.runner';

/** Names one attempt at a task. A task that moves to another process gets a new one. */
const attempt = z.int();
const facts = struct({ id: z.string(), grains: dictSchema, opts: dictSchema });
const secrets = z.array(z.string());

/** The git commits to read, where git is in use. */
const snapshot = z.optional(z.string());

const ofCompile = { attempt, snapshot, facts, functions: z.string(), wantsLog: z.boolean(), secrets };

export const scopeSchema = struct({ targets: z.array(z.nullable(z.string())), record: bytesSchema });

const compiledSchema = struct({
  result: bytesSchema,
  scope: z.optional(scopeSchema),
  log: z.array(logLineSchema),
  /** How often the process has reused a catalog since its last answer. */
  reuses: z.int(),
});
export type EncodedCompile = z.output<typeof compiledSchema>;

const orderSchema = struct({
  record: bytesSchema,
  call: z.int(),
  timesRendered: z.int(),
  prevRet: dictSchema,
  pillar: dictSchema,
});

export const toRenderer = {
  configure: notice('configure', struct({ opts: dictSchema, isDebugging: z.boolean() }), LARGE),
  pillar: request(
    'pillar',
    [struct({ attempt, snapshot, facts, request: pillarRequestSchema }), LARGE],
    [dictSchema, LARGE],
  ),
  compile: request(
    'compile',
    [struct({ ...ofCompile, request: compileRequestSchema, pillar: dictSchema }), LARGE],
    [compiledSchema, LARGE],
  ),
  delayed: request('delayed', [struct({ ...ofCompile, order: orderSchema }), LARGE], [compiledSchema, LARGE]),
  reactions: request(
    'reactions',
    [
      struct({ attempt, snapshot, files: z.string(), events: z.array(struct({ tag: z.string(), data: dictSchema })) }),
      LARGE,
    ],
    [z.array(reactionsSchema), LARGE],
  ),
  listTransforms: request(
    'list-transforms',
    [struct({ attempt, snapshot, saltenv: z.string() })],
    [valueSchema, LARGE],
  ),
  /** Has a pillar template's host call made. It goes by way of the master, which remembers the answer. */
  makeCall: request('make-call', [struct({ attempt, call: callSchema }), LARGE], [valueSchema, LARGE]),
  probe: request('probe', [z.null()], [z.null()]),
};

const suspectSchema = struct({
  attempt,
  transform: z.optional(struct({ name: z.string(), timeoutSeconds: z.number() })),
});

/** Whom the master is to blame if a process now spins or dies. */
export type Suspect = z.output<typeof suspectSchema>;

export const fromRenderer = {
  /** Sent before each stretch of computing, so that the master knows whom to blame for a hang or a crash. */
  working: notice('working', suspectSchema),
  hostCall: request('host-call', [struct({ attempt, call: callSchema }), LARGE], [valueSchema, LARGE]),
  /** Secrets that the attempt's minion is about to be sent. */
  secrets: notice('secrets', struct({ attempt, secrets }), LARGE),
  log: notice('log', logLineSchema, 8 * MIB),
};
