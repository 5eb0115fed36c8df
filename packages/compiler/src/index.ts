export { Compiler, type CompilerOptions } from './compiler';
export type { PillarHost } from './pillar/compile-pillar';
export { FileRoots, stateFileRoots, type FileRootsOptions } from './roots/file-roots';
export { isOwnPillar } from './own-pillar';
export type { DelayedOrder } from './delayed/compile-delayed';
export { answerCallback, ledgerInMemory, openScopeIn } from './delayed/job-scopes';
export type { Answer, RenderLedger, Scope, Scoped } from './delayed/job-scopes';
export type { Compiled } from './states/compile-states';
export { surveySite } from './roots/site-survey';
