export { assertRunner, reactorFaults } from './automation-faults';
export { pillarFaults } from './pillar-faults';
export { KeyDesk } from './keys/key-desk';
export { planImport, type VouchedKey } from './keys/key-import';
export { idsOf, KEY_SECTIONS, keysBySection, matchesKeyGlobs } from './keys/sections';
export { startMaster, type MasterSetup } from './master';
export { serveRenders } from './render/renderer';
export { serveOrchestration } from './orchestration/orchestrator';
