export { andThen, type Awaitable } from './awaitable';
export type { Call, FunctionCaller, FunctionReturn, Kwargs, MinionFacts } from './calls';
export type { Catalog, CatalogState, DeclaredState, Listener, Reference, StateResult } from './catalog';
export { lastToSet, MADE, REQUISITE_KINDS, type RequisiteKind, type Touches } from './catalog';
export { draftSchema, type Draft, type DraftState, type TransformFolder } from './draft';
export { killWhenOrphaned } from './orphans';
export { catalogSchema, stateResultSchema } from './catalog-schema';
export { PILLAR_ERRORS_KEY } from './compile';
export type { CompileGoal, CompileRequest, CompileResult, PillarRequest, StateSource } from './compile';
export {
  compileRequestSchema,
  compileResultSchema,
  jobPillarRequestSchema,
  pillarRequestSchema,
} from './compile-schema';
export { BrineError, describeError, describePlace, errorCode, excerpt, type Place } from './errors';
export { parseSaltUrl, type FileEntry, type FileListing, type FileSource, type LocalFileSource } from './files';
export type { FileNeed } from './files';
export { hashLargeFile, piecesOf, readChunk } from './large-files';
export { LOG_LEVELS, silentLogger, type Logger, type LogLevel } from './logging';
export { maskPasswords } from './passwords';
export { compileGlob, isGlob, matchesGlob } from './patterns/glob';
export { matchesGlobOrRegex } from './patterns/glob-or-regex';
export { escapeRegex, Pattern, type PatternMatch, type PatternOptions } from './patterns/pattern';
export { PatternError } from './patterns/scanner';
export { didYouMean, nearest } from './suggest';
export { compare, compareText, equals, storedKey } from './values/compare';
export { merged, mergeInto, type MergeOptions } from './values/merge';
export { fromPlain, toPlain } from './values/plain';
export { floatText, repr, str } from './values/print';
export { bytesSchema, callSchema, dictSchema, functionReturnSchema, kwargsSchema } from './values/schemas';
export { placeSchema, struct, tagged, valueSchema } from './values/schemas';
export { stepInto, traverse } from './values/traverse';
export { deepCopy, dict, float, int, Opaque, tuple, Tuple, WholeFloat, type Dict, type Value } from './values/value';
export { isBytes, isDict, isFloat, isInt, isList, isTruthy, numericValue, typeName } from './values/value';
export { commandName, IS_PACKAGED, packagedName } from './edition';
export { BRINE_VERSION, SALT_RELEASE } from './version';
export { describeAbsence, endingSchema, jidSchema, OUTCOMES, partialReturn, type Ending, type JobOutcome } from './job';
export { createLogger } from './pino-logger';
export { assertDecodable, decode, encode, encodedOnce } from './values/codec';
export { decodeAs } from './values/decode-as';
export { arrivesWithin, unlessAborted, within } from './deadline';
export { makePrivateFolder, syncFolder } from './disk';
export { KEY_STATES, type KeyRecord, type KeyState } from './minion-key';
export { describeJidTime, jidAt, nextJid } from './jid';
export {
  DELAYED_ARGUMENT,
  delayedCallsOf,
  delayedEntry,
  delayedRequestSchema,
  filesOfDelayedCall,
  FINISHED_SLS,
  finishedSlsSchema,
} from './delayed';
export type { DelayedCall, DelayedRequest, FinishedSls } from './delayed';
export { CallRecord, type Replay } from './call-record';
export { saltCallsOf } from './calls';
export { logLineSchema, type LogLine } from './log-line';
export { placeSiteFolder, type SiteFolder } from './site-folder';
export { loadSiteScript, siteCallOf } from './site-script';
export { overrideOf, SITE_FOLDERS, siteDigestSchema, siteListingSchema, wildcardOf } from './site-listing';
export type { SiteEnvironment, SiteListing } from './site-listing';
export { describeStarter, selfStartedSchema, type SelfStarted } from './self-started';
export { SLOW_GRAINS, slowGrainsOf, watchingSlow, type GrainLookUp } from './slow-grains';
export { unwatched, WatchedDict } from './values/watched-dict';
export { StopRequest, type Treatment } from './stopping';
export { describeEventFault, describeTagFault, sentEventSchema, stampNow, type SentEvent } from './events';
export { leavesOf, secretsIn, textOf } from './secrets/leaves';
export { PieceFinder } from './secrets/piece-finder';
export { Redactor } from './secrets/redactor';
export { Secrets } from './secrets/secrets';
export { endsWithin } from './patterns/time-limit';
export { BATCH_SIZE_FORMS, batchSchema, readBatchSize, windowWidth, type Batch, type BatchSize } from './batch';
export { hasRun, UNKNOWN_MINION } from './job';
export { outlineSchema, type Outline } from './outline';
