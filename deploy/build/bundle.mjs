import { createRequire } from 'node:module';
import path from 'node:path';

export const checkout = path.resolve(import.meta.dirname, '../..');

/**
 * How all of Brine's TypeScript is bundled.
 * @type {import('esbuild').BuildOptions}
 */
export const bundleOptions = {
  absWorkingDir: checkout,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // An ES module entry costs Node 9 ms more to start.
  format: 'cjs',
  external: ['zeromq', '@photostructure/sqlite'],
  // Code from saved bytecode cannot use import(), so a lazy import of one of Node's modules becomes a require.
  supported: { 'dynamic-import': false },
  // msgpackr's native addon costs a short command more to load than it saves.
  alias: { msgpackr: path.resolve(createRequire(import.meta.url).resolve('msgpackr'), '../../index.js') },
  logLevel: 'warning',
};
