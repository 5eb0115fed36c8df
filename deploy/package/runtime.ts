import fs from 'node:fs';
import path from 'node:path';
import { BrineError } from '@brine/core';
import * as z from 'zod/mini';
import { dependencies } from '../../package.json';
import { placeFor, run } from './tools';

/** What every host with glibc has. */
const SYSTEM_LIBRARY = /^(linux-vdso|ld-linux|lib(c|dl|m|rt|pthread|gcc_s|stdc\+\+)\.so)/;
const NODE_LICENSES = ['../LICENSE', '../share/doc/nodejs/LICENSE', '../share/doc/node/LICENSE'];
const ZEROMQ_MANIFEST = 'node_modules/zeromq/build/manifest.json';

const loadedSchema = z.object({ modules: z.array(z.string()), libraries: z.array(z.string()) });

/** Copies this Node into a release, with those files of the unbundled libraries that it loads on this system. */
export function copyRuntime(release: string): void {
  const { modules, libraries } = whatLoads(Object.keys(dependencies));
  const foreign = libraries.filter((file) => !modules.includes(file) && !SYSTEM_LIBRARY.test(path.basename(file)));
  if (process.platform !== 'linux' || foreign.length > 0) {
    throw new BrineError(
      `${process.execPath} needs libraries that a host may lack: ${foreign.join(', ')}. ` +
        'Build on Linux with glibc, and with a Node from nodejs.org or NodeSource',
    );
  }
  fs.copyFileSync(process.execPath, path.join(release, 'node'));
  fs.copyFileSync(nodeLicense(), path.join(release, 'lib/NODE-LICENSE'));

  const files = modules.map((file) => file.slice(file.indexOf('node_modules/')));
  for (const file of new Set([...files, ...files.flatMap(papersOf)])) fs.copyFileSync(file, placeFor(release, file));
  // Its loader would complain of each addon that it prefers and cannot find.
  const builds = z.record(z.string(), z.string()).parse(JSON.parse(fs.readFileSync(ZEROMQ_MANIFEST, 'utf8')));
  const carried = Object.entries(builds).filter(([, addon]) => files.some((file) => file.endsWith(addon)));
  fs.writeFileSync(path.join(release, ZEROMQ_MANIFEST), JSON.stringify(Object.fromEntries(carried)));
}

/** The oldest glibc that has every symbol that a release's programs use. */
export function glibcNeededBy(release: string): string {
  const addons = fs
    .readdirSync(release, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.node'));
  const minors = ['node', ...addons].flatMap(
    (file) => fs.readFileSync(path.join(release, file), 'latin1').match(/(?<=\0GLIBC_2\.)\d+/g) ?? [],
  );
  return `2.${Math.max(...minors.map(Number))}`;
}

function whatLoads(names: readonly string[]): z.output<typeof loadedSchema> {
  const script = `for (const name of process.argv.slice(1)) require(name);
    console.log(JSON.stringify({ modules: Object.keys(require.cache), libraries: process.report.getReport().sharedObjects }));`;
  return loadedSchema.parse(JSON.parse(run(process.execPath, '-e', script, ...names)));
}

/** The manifest and the licences of the library that a file belongs to. */
function papersOf(file: string): string[] {
  const [library = ''] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file) ?? [];
  const papers = fs.readdirSync(library).filter((name) => /^(package\.json$|licen[cs]e)/i.test(name));
  return papers.map((name) => path.join(library, name));
}

function nodeLicense(): string {
  const places = NODE_LICENSES.map((place) => path.join(path.dirname(process.execPath), place));
  const found = places.find((file) => fs.existsSync(file));
  if (found === undefined)
    throw new BrineError(`Node's licence must travel with it, and is not at ${places.join(' or ')}`);
  return found;
}
