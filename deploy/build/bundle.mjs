import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

export const checkout = path.resolve(import.meta.dirname, '../..');

/**
 * js-yaml begins its parser's state with two spreads, after which V8 keeps that object as a slow dictionary. Naming
 * the two options more than halves the time of a parse.
 * @type {import('esbuild').Plugin}
 */
const quickYamlParser = {
  name: 'quick-yaml-parser',
  setup(build) {
    build.onLoad({ filter: /js-yaml\.mjs$/ }, ({ path: file }) => {
      const source = fs.readFileSync(file, 'utf8');
      const spreads = /(?<=const state = \{\s+)\.\.\.DEFAULT_PARSER_OPTIONS,\s+\.\.\.options,/;
      if (!spreads.test(source)) throw new Error('js-yaml has changed: check whether its parser still needs this');
      const named = ['filename', 'maxDepth'].map(
        (name) => `${name}: options?.${name} ?? DEFAULT_PARSER_OPTIONS.${name},`,
      );
      return { contents: source.replace(spreads, named.join(' ')) };
    });
  },
};

/**
 * For each file with a default import of one of Node's modules, esbuild would copy all that the module exports. Across a
 * command that comes to 5 ms.
 * @type {import('esbuild').Plugin}
 */
const plainBuiltIns = {
  name: 'plain-built-ins',
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
      contents: fs
        .readFileSync(file, 'utf8')
        .replace(/^import (\w+) from ('node:[\w/]+');$/gm, 'import $1 = require($2);'),
      loader: 'ts',
    }));
  },
};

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
  // `pg` names its optional native driver, which nothing asks for.
  external: ['zeromq', '@photostructure/sqlite', 'pg-native'],
  // Code from saved bytecode cannot use import(), so a lazy import of one of Node's modules becomes a require.
  supported: { 'dynamic-import': false },
  // msgpackr's native addon costs a short command more to load than it saves.
  alias: { msgpackr: path.resolve(createRequire(import.meta.url).resolve('msgpackr'), '../../index.js') },
  plugins: [quickYamlParser, plainBuiltIns],
  logLevel: 'warning',
};
