import { minionIdSchema } from '@brine/config';
import { bytesSchema, callSchema, compileRequestSchema, dictSchema, endingSchema, jidSchema } from '@brine/core';
import {
  KEY_STATES,
  functionReturnSchema,
  jobPillarRequestSchema,
  stateResultSchema,
  struct,
  valueSchema,
} from '@brine/core';
import { delayedRequestSchema, logLineSchema, siteDigestSchema, siteListingSchema } from '@brine/core';
import { selfStartedSchema, sentEventSchema } from '@brine/core';
import { mineEditSchema, mineQuerySchema, targetSchema } from '@brine/target';
import * as z from 'zod/mini';
import { KIB, MAX_MESSAGE_BYTES, MIB, notice, request } from '../channel/message';
import { keyTextSchema } from '../keys/key-pair';
import { count, FILE_CHUNK_BYTES, manifestSchema, sha256 } from './manifest';

/** Raised whenever this table changes in a way that an older peer would refuse. */
export const PROTOCOL_VERSION = 1;

/** The messages of `fromMinion` that came after that version. A master that does not list one would hang up on it. */
export const LATER_MESSAGES: readonly string[] = ['plan'];

const nothing = z.null();
const calls = z.array(callSchema).check(z.minLength(1));

/** The other outcomes are the master's to give: they say that a job did not run, or leave its part open. */
const ownEnding = endingSchema.check(
  z.refine(({ outcome }) => ['returned', 'interrupted', 'killed'].includes(outcome)),
);

/** A daemon gets jobs and counts as present. A caller is one `salt-call`. */
const roleSchema = z.enum(['daemon', 'caller']);
export type Role = z.output<typeof roleSchema>;

/** What anyone who reaches the port may send, in this order, once each. */
export const fromStranger = {
  greet: request(
    'greet',
    [struct({ protocol: z.int() })],
    [struct({ challenge: z.string(), pulseMs: z.int().check(z.gte(1)), knows: z.optional(z.array(z.string())) })],
  ),
  hello: request(
    'hello',
    [struct({ id: minionIdSchema, role: roleSchema, publicKey: keyTextSchema, proof: bytesSchema }), 2 * KIB],
    [z.enum(KEY_STATES)],
  ),
};

/** All that a minion may send while its key is pending. It is answered when the operator decides. */
export const awaitDecision = request('await-decision', [nothing], [z.enum(['accepted', 'rejected', 'deleted'])]);

/** The job that asks. It is named only to a master that has said `pinsJobs`, since an older one refuses it. */
const askingJob = z.nullable(jidSchema);
const jid = z.optional(jidSchema);

const ofCompile = {
  jid: jidSchema,
  /** Names the compile in its host calls. */
  ticket: count,
  /** The host functions that the minion has, a line each. As a list, its hundreds of items cost more than a small compile. */
  functions: z.string(),
  /** Asks for what the compile logs, the rendered text included. */
  wantsLog: z.boolean(),
};

const ofCompiled = {
  /** A CompileResult as the render process encoded it, which the master passes on unread. */
  result: bytesSchema,
  /** The name to call back with, if the catalog has delayed renders. */
  scope: z.optional(z.string()),
  log: z.array(logLineSchema),
};

/** What an accepted minion may send. None names its sender: that comes from the connection. */
export const fromMinion = {
  /** Grains and settings, on connecting and whenever they change. The answer is the pillar. */
  announce: request(
    'announce',
    [struct({ grains: dictSchema, opts: dictSchema }), 4 * MIB],
    [dictSchema, MAX_MESSAGE_BYTES],
  ),
  /** A daemon asks for jobs, and lists those that it still runs or holds the return of. */
  report: request('report', [struct({ jids: z.array(jidSchema) }), 4 * MIB], [nothing]),
  pillar: request('pillar', [jobPillarRequestSchema, 16 * MIB], [dictSchema, MAX_MESSAGE_BYTES]),
  compile: request(
    'compile',
    [struct({ ...ofCompile, request: compileRequestSchema }), 16 * MIB],
    [struct({ ...ofCompiled, pillar: z.optional(dictSchema) }), MAX_MESSAGE_BYTES],
  ),
  compileDelayed: request(
    'compile-delayed',
    [struct({ ...ofCompile, request: delayedRequestSchema }), MAX_MESSAGE_BYTES],
    [struct(ofCompiled), MAX_MESSAGE_BYTES],
  ),
  environments: request('environments', [askingJob], [z.array(z.string()), MIB]),
  /** The manifest is left out when its digest is the one that the minion knows. */
  manifest: request(
    'manifest',
    [struct({ saltenv: z.string(), knownDigest: z.optional(sha256), jid })],
    [struct({ digest: sha256, manifest: z.optional(manifestSchema) }), MAX_MESSAGE_BYTES],
  ),
  /** The files of the site's own modules: asked for on connecting, and when a job names another digest. */
  site: request('site', [askingJob], [siteListingSchema, 16 * MIB]),
  fileChunk: request(
    'file-chunk',
    [struct({ saltenv: z.string(), path: z.string(), offset: count, jid }), 8 * KIB],
    [bytesSchema, FILE_CHUNK_BYTES + KIB],
  ),
  /** Asks to begin an offered job. The answer is false once the operator has been told that it will not run. */
  take: request('take', [struct({ jid: jidSchema, pid: count })], [z.boolean()]),
  /** `isForNow` is set when the minion would take the job at another time. */
  decline: notice('decline', struct({ jid: jidSchema, reason: z.string(), isForNow: z.boolean() }), 4 * KIB),
  /** A caller starts a job of its own. */
  register: request('register', [struct({ calls, user: z.string().check(z.maxLength(256)) }), 16 * MIB], [jidSchema]),
  /** A daemon starts a job of its own. */
  startOwn: request('start-own', [selfStartedSchema, MIB], [jidSchema]),
  /** One that began while the master was away. `name` is the minion's own for it, and makes a repeat harmless. */
  endOwn: request(
    'end-own',
    [struct({ name: jidSchema, started: selfStartedSchema, ending: ownEnding }), MAX_MESSAGE_BYTES],
    [nothing],
  ),
  progress: notice(
    'progress',
    struct({ jid: jidSchema, total: count, results: z.array(stateResultSchema) }),
    MAX_MESSAGE_BYTES,
  ),
  /** From a state's `fire_event`. The master makes the tag, so a minion cannot pass for another. */
  stateEvent: request('state-event', [struct({ jid: jidSchema, name: z.string(), data: dictSchema }), MIB], [nothing]),
  /** Answered once it is fired, which slows down a minion that sends too many. */
  event: request('event', [sentEventSchema, MIB], [nothing]),
  /** A return with its secrets, for the operator who asked with `reveal=True`. It comes before the ending. */
  reveal: notice('reveal', struct({ jid: jidSchema, result: functionReturnSchema }), MAX_MESSAGE_BYTES - 32 * KIB),
  readMine: request('read-mine', [mineQuerySchema, MIB], [dictSchema, MAX_MESSAGE_BYTES]),
  /** Answered once it is stored, with the reason for each part that has no effect. */
  editMine: request('edit-mine', [mineEditSchema, 16 * MIB], [z.array(z.string()), 16 * MIB]),
  /** What the minion's own part in that dry run left for `plan=`, as the minion sealed it. */
  plan: request('plan', [jidSchema], [bytesSchema, MAX_MESSAGE_BYTES]),
  /** Answered once the ending is in the store. Its limit leaves room to pass it on to the operator. */
  end: request('end', [struct({ jid: jidSchema, ending: ownEnding }), MAX_MESSAGE_BYTES - 32 * KIB], [nothing]),
};

export const fromMaster = {
  /** Offers a job. The minion answers with `take` or `decline`. */
  job: notice('job', struct({ jid: jidSchema, target: targetSchema, calls, siteDigest: siteDigestSchema }), 16 * MIB),
  /** A template's call in mid-render. The first of a compile brings the pillar that the compile sees. */
  hostCall: request(
    'host-call',
    [struct({ ticket: count, call: callSchema, pillar: z.optional(dictSchema) }), MAX_MESSAGE_BYTES],
    [valueSchema, MAX_MESSAGE_BYTES],
  ),
  /** A template has read a grain that the minion has not yet looked up. */
  slowGrains: request('slow-grains', [z.array(z.string())], [dictSchema, 4 * MIB]),
  /** Values that the minion is about to be sent, and must hide in all that it gives out. */
  secrets: request('secrets', [z.array(z.string()), MAX_MESSAGE_BYTES], [nothing]),
  probe: request('probe', [nothing], [nothing]),
  /** A caller on the same host has seen other grains or pillar than the daemon announced. */
  refresh: notice('refresh', nothing),
  /** The master cannot reach its cluster's store. It tells only minions with a list of masters, which know this message. */
  cutOff: notice('cut-off', nothing),
};

export type JobOffer = z.output<typeof fromMaster.job.body>;
