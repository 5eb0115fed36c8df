export { Compiler, type CompileHost, type CompilerOptions } from './compiler';
export type { PillarHost } from './pillar/compile-pillar';
export { FileRoots, stateFileRoots, type FileRootsOptions } from './roots/file-roots';
export { isOwnPillar } from './own-pillar';
export type { DelayedOrder } from './delayed/compile-delayed';
export { answerCallback, ledgerInMemory, openScopeIn } from './delayed/job-scopes';
export type { Answer, RenderLedger, Scope, Scoped } from './delayed/job-scopes';
export type { Compiled } from './states/compile-states';
export { surveySite, type SettledSites } from './roots/site-survey';
export { Allowance, describeOvertime } from './transforms/allowance';
export { findTransforms, hasTransforms } from './transforms/find';
export { resultOf } from './transforms/master-stage';
export { placeTransforms, type StageOutcome, type TransformRunner } from './transforms/runner';
export type { ScriptHost } from './transforms/script';
export { describeTransforms, runStage } from './transforms/stage';
export type { CompileFacts } from './grain-guard';
export { GrainWanted, withSlowGrains } from './grain-guard';
export { markedSecrets } from './secrets/marked';
export { NaclBoxes } from './secrets/nacl';
export { Shelf } from './cache/shelf';
export { rendererLineOf } from './delayed/blocks';
export type { Rehearsal } from './rehearsal';
export type { Trees } from './roots/trees';
export { checkoutRevisions } from './git/checkouts';
export type { FetchOutcome, GitRemotes } from './git/remotes';
export type { GitTrees } from './git/trees';

/** Only a site that has git remotes loads the code for them. */
export const loadGit = () => import('./git');
