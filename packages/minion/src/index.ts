export { callLocally, readGrains, type CallerJob, type CallerReturn } from './caller';
export { MinionDaemon } from './daemon/daemon';
export type { MinionSetup } from './minion';
export { callThroughMaster } from './remote-caller';
export { serveTransforms } from './transforms/transformer';
export { loadDeclarations, startTransformProcess, type Declarations, type TransformProcess } from './apart';
