import path from 'node:path';
import { BrineError, describeError, isDict, type Dict, type MinionFacts } from '@brine/core';
import { decodeText, parseJson } from '@brine/formats';
import { describeFailure, query, runProcess } from '@brine/modules';
import type { SiteSource } from '../upstream/upstream';
import { siteFilesIn, type SiteFile } from './files';
import type { SiteGrains } from './interface';
import { SITE_TIME_LIMIT_S, SiteScript } from './script';
import { checked, grainsShape } from './shapes';
import { plainMapping } from './site-context';

/** What one file in `_grains/` gave. */
export interface GrainsReading {
  readonly path: string;
  readonly grains: Dict | undefined;
  readonly fault?: string;
}

interface Occasion {
  readonly facts: MinionFacts;
  readonly cacheDir: string;
  readonly signal: AbortSignal;
  readonly earlier: readonly GrainsReading[];
}

/** Runs all of `_grains/` at once. A file that fails keeps the grains that it last gave, since top files match on them. */
export function readSiteGrains(source: SiteSource, occasion: Occasion): Promise<GrainsReading[]> {
  const readings = siteFilesIn('_grains', source, occasion.cacheDir).map(async (file): Promise<GrainsReading> => {
    try {
      const grains = await (file.kind === 'program' ? askProgram(file, occasion) : askScript(file, occasion));
      return { path: file.path, grains };
    } catch (error) {
      const grains = occasion.earlier.find((each) => each.path === file.path)?.grains;
      return { path: file.path, grains, fault: describeError(error) };
    }
  });
  return Promise.all(readings);
}

async function askScript(file: SiteFile, { facts: { id, grains, opts } }: Occasion): Promise<Dict> {
  const script = await SiteScript.of(file);
  const host: Parameters<SiteGrains>[0] = { id, grains: plainMapping(grains), opts: plainMapping(opts), query };
  const given = await script.start(host);
  return script.guard(() => checked(grainsShape, given ?? {}, 'what it gives'));
}

async function askProgram(file: SiteFile, { signal }: Occasion): Promise<Dict> {
  const program = path.join(await file.place(), file.path);
  const { status, stdout, stderr, timedOut } = await runProcess(
    { program, args: [], cwd: path.dirname(program), env: process.env },
    { output: 'apart', timeoutSeconds: SITE_TIME_LIMIT_S, signal },
  ).catch((cause: unknown) => {
    const hint = describeError(cause).includes('ENOENT')
      ? '; its #! line must name a program, and not end in CRLF'
      : '';
    throw new BrineError(`${describeError(cause).replaceAll(program, file.path)}${hint}`, { cause });
  });
  if (timedOut) throw new BrineError(`${file.path} was killed after ${SITE_TIME_LIMIT_S} seconds`);
  if (status !== 0) throw new BrineError(describeFailure(file.path, { status, stdout: '', stderr: stderr.toString() }));
  const what = `the output of ${file.path}`;
  const grains = parseJson(decodeText(stdout, what), what);
  if (isDict(grains)) return grains;
  throw new BrineError(`${what} must be a JSON object`);
}
