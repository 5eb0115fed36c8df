import type { Awaitable, Dict, FileSource, FunctionCaller, Kwargs, Logger, Place, Value } from '@brine/core';
import type { Draw, TopLevel } from '@brine/jinja';
import type { Cipher } from './pipeline';

export interface RenderSettings {
  /** The pipeline of a file with no `#!` line: `jinja|yaml`. */
  readonly renderer: string;
  /** Salt's `jinja_env`, for file templates. */
  readonly jinjaEnv: Dict;
  /** Salt's `jinja_sls_env`, for state and pillar files. */
  readonly jinjaSlsEnv: Dict;
  /** Salt's `allow_undefined`: an undefined name prints as nothing, where by default it is an error. */
  readonly allowUndefined?: boolean | undefined;
}

/** What every template of one compile or one run sees. */
export interface RenderScope {
  readonly settings: RenderSettings;
  readonly grains: Dict;
  readonly pillar: Dict;
  readonly opts: Dict;
  /** Where imports and includes come from. */
  readonly files: FileSource;
  /** What `salt[...]` calls. */
  readonly functions: FunctionCaller;
  readonly log: Logger;
  readonly draw?: Draw | undefined;
  readonly decrypter?: Decrypter | undefined;
}

/** Does the work of the `gpg` and `nacl` renderers. It is shown all that is rendered, to tell where ciphertext is from. */
export interface Decrypter {
  noteFile(text: string): void;
  noteRendered(text: string): void;
  /** Takes data that was read from decrypted text, whose values are secrets each by itself. */
  noteParsed(value: Value): void;
  /** Lists and mappings are changed in place, so their places still hold. */
  decrypt(cipher: Cipher, data: RenderedData): Promise<Value>;
}

export interface TemplateSource {
  readonly text: string;
  /** The path within the roots. It names the file in errors, and relative imports start from it. */
  readonly path: string;
  readonly saltenv: string;
  /** Set for a state or pillar file, which gets `sls`, `slspath`, `tpldir` and their kin. */
  readonly sls?: string | undefined;
}

export interface RenderOptions {
  /** More variables for the template: a file's `context`, a pillar include's `defaults`. */
  readonly variables?: Kwargs | undefined;
  /** The pipeline for a file with no `#!` line, in place of the setting. */
  readonly defaultPipeline?: string | undefined;
  /** The template sees these too, unless `variables` has the name. They must come from this same scope. */
  readonly inherited?: TopLevel | undefined;
  /** Set when the text is that of a file of the roots, so that its ciphertext may be decrypted. */
  readonly isFromRoots?: boolean | undefined;
  /** Told what the template gave, before that is parsed. */
  readonly onText?: ((text: string) => void) | undefined;
  /** Told the path of each file that the template imports or includes. */
  readonly onImport?: ((path: string) => void) | undefined;
}

export interface RenderedData {
  readonly value: Value;
  /** Where in the template as written the entry `key` of a mapping or list within `value` came from. */
  placeOf(container: Dict | readonly Value[], key: Value): Place | undefined;
}

/** Rendering within one scope. A fault is a `BrineError` with its place in the source. */
export interface Templates {
  /** Runs a file through its whole pipeline. */
  renderData(source: TemplateSource, options?: RenderOptions): Awaitable<RenderedData>;
  /** Runs a file's template for what it sets, imports and defines, with what it inherits. Only Jinja leaves any. */
  topLevelOf(source: TemplateSource, options?: RenderOptions): Awaitable<TopLevel | undefined>;
  /** Runs a file template through one engine: `jinja` or `handlebars`. */
  renderText(engine: string, source: TemplateSource, variables?: Kwargs): Awaitable<string>;
}
