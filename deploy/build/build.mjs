// Usage: build.mjs [FOLDER [--packaged]]. Writes the commands to FOLDER/bin (dist/bin by default), each with its own
// bundle. The packages' edition runs on FOLDER/node, which `npm run package` puts there, and reads /etc/brine.
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { bundleOptions, checkout } from './bundle.mjs';
import { bundleConsole } from './console.mjs';
import { licensesOf } from './licenses.mjs';
import { compile } from './launch.cjs';
import { rehearseSaltCall } from './rehearse.mjs';
import { writeTypes } from './types.mjs';

/** The programs that the commands start as child processes. */
const CHILDREN = ['render-process', 'transform-process', 'orchestration-process'];
/** By default V8 spends more CPU on optimising a run of a thousand states than the run itself takes. */
const PATIENT_OPTIMISER = '--interrupt-budget=600000';
/** It frees buffers before they pile up. */
const SMALL_YOUNG_GENERATION = '--max-semi-space-size=4';
/**
 * glibc would keep a heap for each of Node's threads, which costs an idle daemon 4 MB. In its one heap, freed buffers
 * leave holes that cost a minion up to 8 MB more, so there each buffer is mapped by itself. V8 would let the heap
 * of a busy master grow to four times what it holds.
 */
const DAEMON_STARTS = new Map([
  ['salt-master', `MALLOC_ARENA_MAX=1 exec node ${SMALL_YOUNG_GENERATION} --heap-growing-percent=30`],
  ['salt-api', `MALLOC_ARENA_MAX=1 exec node ${SMALL_YOUNG_GENERATION}`],
  [
    'salt-minion',
    `MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=8192 exec node ${SMALL_YOUNG_GENERATION} ${PATIENT_OPTIMISER}`,
  ],
]);
const COMMAND_FLAGS = `${PATIENT_OPTIMISER} --semi-space-growth-factor=16`;
const commands = Object.keys(manifest.bin);
const folder = path.resolve(process.argv[2] ?? path.join(checkout, 'dist'));
const isPackaged = process.argv[3] === '--packaged';
const [bin, lib] = [path.join(folder, 'bin'), path.join(folder, 'lib')];

/** All of its bytecode would take too long to load, so it gets that of what a rehearsal runs. */
const REHEARSED = 'salt-call';

/** @param {string} file */
function saveBytecode(file) {
  // V8 compiles a function when it is first called, so by default the saved code would hold next to nothing.
  if (path.basename(file, '.js') !== REHEARSED) v8.setFlagsFromString('--no-lazy');
  const script = compile(file);
  v8.setFlagsFromString('--lazy');
  fs.writeFileSync(`${file}.bytecode`, script.createCachedData());
}

/**
 * With links resolved, a process keeps to the release that it started from, whatever an upgrade makes current.
 * @param {string} start
 */
function onOwnNode(start) {
  const run = start.replace('exec node', 'exec "${1%/*/*}/node"');
  return `#!/bin/sh\n':' //; set -- "$(command -p readlink -f -- "$0")" "$@"; ${run} "$@"`;
}

const { outputFiles, metafile } = await build({
  ...bundleOptions,
  entryPoints: [...commands, ...CHILDREN].map((name) => `packages/cli/src/bin/${name}.ts`),
  outdir: lib,
  define: { 'process.env.BRINE_EDITION': JSON.stringify(isPackaged ? 'packaged' : 'plain') },
  write: false,
  metafile: true,
  banner: { js: '(function (require, __dirname, importModule) {' },
  footer: { js: '})' },
  minifyWhitespace: true,
  lineLimit: 200,
});

for (const each of [bin, lib]) {
  fs.rmSync(each, { recursive: true, force: true });
  fs.mkdirSync(each, { recursive: true });
}
for (const { path: file, contents } of outputFiles) {
  fs.writeFileSync(file, contents);
  const name = path.basename(file, '.js');
  // The others start with flags, under which V8 would refuse it.
  if (commands.includes(name) && !DAEMON_STARTS.has(name)) saveBytecode(file);
}
const inputs = [...Object.keys(metafile.inputs), ...(await bundleConsole(path.join(lib, 'console')))];
fs.writeFileSync(path.join(lib, 'THIRD-PARTY-LICENSES'), licensesOf(inputs));
fs.copyFileSync(path.join(import.meta.dirname, 'launch.cjs'), path.join(lib, 'launch.cjs'));
for (const name of commands) {
  const start = DAEMON_STARTS.get(name);
  // A daemon's is both shell and JavaScript.
  const shebang = start ? `#!/bin/sh\n':' //; ${start} "$0" "$@"` : '#!/usr/bin/env node';
  const flags = start ? '' : `, '${COMMAND_FLAGS}'`;
  const starter = `${isPackaged ? onOwnNode(start ?? 'exec node') : shebang}\nrequire('../lib/launch.cjs').launch('${name}'${flags});\n`;
  fs.writeFileSync(path.join(bin, name), starter, { mode: 0o755 });
}
for (const name of CHILDREN) fs.writeFileSync(path.join(lib, name), `require('./launch.cjs').launch('${name}');\n`);
writeTypes(path.join(folder, 'types'));

// A build outside the checkout borrows its native addons.
const addons = path.join(folder, 'node_modules');
if (!folder.startsWith(checkout + path.sep) && !fs.existsSync(addons)) {
  fs.symlinkSync(path.join(checkout, 'node_modules'), addons);
}
rehearseSaltCall(lib);
