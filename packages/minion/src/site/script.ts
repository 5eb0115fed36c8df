import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { BrineError, describeError, escapeRegex, loadSiteScript, within, type Place } from '@brine/core';
import type { SiteFile } from './files';

/** For a file to load, and for one in `_grains/` to give its grains. */
export const SITE_TIME_LIMIT_S = 10;

/** One of a site's JavaScript files. Whatever goes wrong in it is told by its name and line in the file roots. */
export class SiteScript {
  private constructor(
    private readonly root: string,
    private readonly path: string,
  ) {}

  static async of(file: SiteFile): Promise<SiteScript> {
    return new SiteScript(fs.realpathSync(await file.place()), file.path);
  }

  /** Loads the file, and calls its default export. */
  start(argument: unknown): Promise<unknown> {
    const late = () => new BrineError(`it gave no answer in ${SITE_TIME_LIMIT_S} seconds`);
    return this.guard(() => within(SITE_TIME_LIMIT_S * 1000, this.#start(argument), late));
  }

  /** Runs some of the file's code. */
  async guard<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (cause) {
      throw this.#fault(cause, this.#placeIn(stackOf(cause)));
    }
  }

  async #start(argument: unknown): Promise<unknown> {
    const exported = await loadSiteScript(path.join(this.root, this.path), '').catch((error: unknown) => {
      throw this.#withPlace(error);
    });
    if (typeof exported.default !== 'function') throw new BrineError('its default export must be a function');
    return Reflect.apply(exported.default, undefined, [argument]);
  }

  #fault(cause: unknown, place: Place | undefined): BrineError {
    if (cause instanceof BrineError && cause.place) return cause;
    const message = describeError(cause).replaceAll(`${this.root}/`, '');
    return new BrineError(place ? message : `${this.path}: ${message}`, { place, cause });
  }

  /** The innermost of a trace's lines that lies in the site's own files. */
  #placeIn(stack: string): Place | undefined {
    const roots = [this.root, pathToFileURL(this.root).pathname].map(escapeRegex).join('|');
    const [, file, line] = new RegExp(`(?:${roots})/([^:?\\n]+)\\??:(\\d+)`).exec(stack) ?? [];
    return file === undefined ? undefined : { file, line: Number(line) };
  }

  /** Node says where an ES module has a syntax error only as it exits, so another Node checks each file that may. */
  #withPlace(error: unknown): unknown {
    const [heading = ''] = stackOf(error).split('\n');
    if (!heading.startsWith('SyntaxError')) return error;
    const scripts = fs
      .readdirSync(this.root, { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.m?js$/.test(name));
    for (const file of new Set([this.path, ...scripts])) {
      const input = fs.readFileSync(path.join(this.root, file));
      const { stderr } = spawnSync(process.execPath, ['--input-type=module', '--check'], { input, encoding: 'utf8' });
      const line = /^\[stdin\]:(\d+)/.exec(stderr)?.[1];
      if (line !== undefined && stderr.includes(heading)) return this.#fault(error, { file, line: Number(line) });
    }
    return error;
  }
}

function stackOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'stack' in error ? String(error.stack) : '';
}
