export { KeyDesk } from './keys/key-desk';
export { startMaster, type MasterSetup } from './master';
export { serveRenders } from './render/renderer';
