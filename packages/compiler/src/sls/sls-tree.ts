import { BrineError, compareText, compileGlob, didYouMean, isGlob, type FileSource } from '@brine/core';
import { decodeText } from '@brine/formats';
import type { RenderOptions, Templates, TemplateSource } from '@brine/render';
import type { FileRoots } from '../roots/file-roots';
import { SlsFile, withTrail, type Mention, type SlsAddress, type SlsSource } from './sls-file';

/** The SLS files of the state roots or the pillar roots, by their dotted names, for the length of one compile. */
export class SlsTree {
  readonly #files: FileSource;
  readonly #templates: Templates;
  readonly #names = new Map<string, Promise<string[]>>();

  constructor(
    readonly roots: Pick<FileRoots, 'environments' | 'hasEnvironment'>,
    files: FileSource,
    templates: Templates,
  ) {
    this.#files = files;
    this.#templates = templates;
  }

  /** The names that a glob matches, sorted. Any other name, and a glob that matches none, stands for itself. */
  async expand(saltenv: string, name: string): Promise<string[]> {
    const matching = isGlob(name) ? (await this.#namesIn(saltenv)).filter(compileGlob(name)) : [];
    return matching.length > 0 ? matching : [name];
  }

  async find(saltenv: string, sls: string, mention?: Mention): Promise<SlsSource | undefined> {
    const stem = sls.replaceAll('.', '/');
    const file = await this.read({ sls, saltenv, mention, path: `${stem}.sls` });
    return file ?? this.read({ sls, saltenv, mention, path: `${stem}/init.sls` });
  }

  async read(address: SlsAddress): Promise<SlsSource | undefined> {
    try {
      const contents = await this.#files.read(address.saltenv, address.path);
      return contents && { ...address, text: decodeText(contents, address.path) };
    } catch (error) {
      throw error instanceof BrineError ? withTrail(error, address) : error;
    }
  }

  /** The error for a name that `find` did not find. */
  async missing(saltenv: string, sls: string, mention?: Mention): Promise<BrineError> {
    let message = `No matching sls found for '${sls}' in env '${saltenv}'`;
    if (!this.roots.hasEnvironment(saltenv)) {
      message += `: there is no such environment${didYouMean(saltenv, this.roots.environments())}`;
    } else message += didYouMean(sls, await this.#namesIn(saltenv));
    return mention ? mention.file.fault(message, mention.spot) : new BrineError(message);
  }

  /** `template` is the text to render in the file's name, where that is not the file's own as it stands. */
  async render(source: SlsSource, options?: RenderOptions, template: TemplateSource = source): Promise<SlsFile> {
    try {
      return new SlsFile(source, await this.#templates.renderData(template, { ...options, isFromRoots: true }));
    } catch (error) {
      if (!(error instanceof BrineError)) throw error;
      error.place ??= { file: source.path, line: 1 };
      throw withTrail(error, source);
    }
  }

  #namesIn(saltenv: string): Promise<string[]> {
    const names = this.#names.get(saltenv) ?? this.#listNames(saltenv);
    this.#names.set(saltenv, names);
    return names;
  }

  async #listNames(saltenv: string): Promise<string[]> {
    const paths = (await this.#files.list(saltenv)).files.filter((path) => path.endsWith('.sls'));
    const names = paths.map((path) => path.replace(/(\/init)?\.sls$/, '').replaceAll('/', '.'));
    return [...new Set(names)].sort(compareText);
  }
}
