export { Compiler, type CompilerOptions } from './compiler';
export type { PillarHost } from './pillar/compile-pillar';
export { FileRoots, stateFileRoots, type FileRootsOptions } from './roots/file-roots';
export { isOwnPillar } from './own-pillar';
