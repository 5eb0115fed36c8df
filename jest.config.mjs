import os from 'node:os';

export default {
  // Most of the time goes in waiting for daemons, so even two cores keep three workers busy.
  maxWorkers: Math.max(3, os.availableParallelism() - 1),
  roots: ['<rootDir>/packages', '<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testSequencer: '<rootDir>/test/support/longest-first.mjs',
  testTimeout: 60_000,
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
};
