// Usage: run.mjs ENTRY.ts [ARGUMENT...]. Runs one of the project's TypeScript tools, such as the benchmark.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';
import { bundleOptions, checkout } from './bundle.mjs';

const [entry = ''] = process.argv.splice(2, 1);
const outfile = path.join(checkout, 'node_modules/.cache/brine', `tool-${process.pid}.cjs`);

// Playwright reads its own files as it runs.
const external = [...(bundleOptions.external ?? []), 'playwright-core'];

await build({ ...bundleOptions, external, entryPoints: [path.resolve(entry)], outfile });
try {
  createRequire(import.meta.url)(outfile);
} finally {
  fs.rmSync(outfile);
}
