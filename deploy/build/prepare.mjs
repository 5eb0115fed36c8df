// Installs the build tools if they are missing, then builds. It needs nothing but Node and npm.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const checkout = path.resolve(import.meta.dirname, '../..');

if (!fs.existsSync(path.join(checkout, 'node_modules/esbuild'))) {
  console.error('Installing dependencies...');
  // Under `npm install -g` or `npm pack --dry-run`, this npm would inherit those flags.
  const flags = ['--global=false', '--dry-run=false', `--prefix=${checkout}`, '--include=dev', '--ignore-scripts'];
  execFileSync('npm', ['ci', ...flags, '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: checkout,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
await import('./build.mjs');
