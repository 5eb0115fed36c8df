import { posix } from 'node:path';
import { andThen, type Awaitable, type FileSource, type Value } from '@brine/core';
import { decodeText } from '@brine/formats';
import type { LoadedTemplate, Loader, Template } from '@brine/jinja';
import type { TemplateSource } from '../contract';
import { checkTemplateSize } from '../limits';
import { folderOf, templateLocation } from '../variables';
import type { Dialect } from './dialect';

/** The files that templates import and include. Each is asked for once, also when it is missing. */
export class Imports {
  private readonly known = new Map<string, Template | null>();

  constructor(
    readonly dialect: Dialect,
    private readonly files: FileSource,
  ) {}

  /**
   * The loader for one render. Salt starts a relative name from the folder of the last file that it loaded by a full
   * name, which at first is `tpldir`. Where that finds nothing, this tries the folder of the importing file.
   */
  loaderFor({ saltenv }: TemplateSource, tpldir: Value | undefined, onImport?: (path: string) => void): Loader {
    const loaded = new Map<string, LoadedTemplate>();
    let current = typeof tpldir === 'string' ? tpldir : undefined;

    const load = (name: string, path: string, folder: string) =>
      andThen(this.find(saltenv, path), (template) => {
        if (!template) return undefined;
        onImport?.(path);
        return { template, globals: templateLocation(name, folder) };
      });
    const remember = (name: string, found: LoadedTemplate | undefined) => {
      if (found) loaded.set(name, found);
      return found;
    };

    return (name, importer) => {
      if (loaded.has(name)) return loaded.get(name);
      if (!/^\.\.?\//.test(name)) {
        current = folderOf(name);
        return andThen(load(name, posix.normalize(name), current), (found) => remember(name, found));
      }
      const beside = (folder: string) => load(name, posix.join(folder, name), folder);
      return andThen(
        current === undefined ? undefined : beside(current),
        (found) => remember(name, found) ?? beside(folderOf(importer.file)),
      );
    };
  }

  private find(saltenv: string, path: string): Awaitable<Template | null> {
    const key = `${saltenv}\0${path}`;
    const known = this.known.get(key);
    if (known !== undefined) return known;
    return andThen(this.files.read(saltenv, path), (bytes) => {
      if (bytes) checkTemplateSize(path, bytes.length);
      const template = bytes ? this.dialect.parse(decodeText(bytes, path), path) : null;
      this.known.set(key, template);
      return template;
    });
  }
}
