import { BrineError, didYouMean, type Place } from '@brine/core';
import type { TemplateSource } from './contract';

const ENGINES = ['jinja', 'handlebars'] as const;
const FORMATS = ['yaml', 'json', 'text'] as const;
const CIPHERS = ['gpg', 'nacl'] as const;

export type Cipher = (typeof CIPHERS)[number];
export type Engine = (typeof ENGINES)[number];
export type Format = (typeof FORMATS)[number];

/** At most one engine, so that what a grain or a command printed is never taken for a template. */
export interface Pipeline {
  readonly engine: Engine | undefined;
  /** What decrypts the text before it is read as data, and what decrypts the values in that data. */
  readonly textCiphers: readonly Cipher[];
  readonly format: Format | undefined;
  readonly dataCiphers: readonly Cipher[];
}

/** The pipeline that the file's `#!` line names, or else `fallback`. */
export function pipelineOf({ text, path }: TemplateSource, fallback: string): Pipeline {
  const shebang = /^#!(?!\/)(.*)/.exec(text);
  if (!shebang) return parsePipeline(fallback, () => ({}));
  const [sourceLine, written = ''] = shebang;
  return parsePipeline(written, (name) => ({
    place: { file: path, line: 1, column: sourceLine.indexOf(name) + 1 },
    sourceLine,
  }));
}

/** The stages of a pipeline, such as `mako|yamlex`, that Brine does not have. */
export function lackedRenderers(written: string): string[] {
  const known: readonly string[] = [...ENGINES, ...FORMATS, ...CIPHERS];
  const names = withModernNames(written.trim())
    .split('|')
    .map((stage) => stage.trim().replace(/\s.*/, ''));
  return names.filter((name) => !known.includes(name));
}

/** The engine that a file's `template` argument names. */
export function engineNamed(name: string): Engine {
  const engine = ENGINES.find((known) => known === name);
  if (engine) return engine;
  throw new BrineError(
    `the template engine '${name}' is not supported${didYouMean(name, ENGINES) || '; use jinja or handlebars'}`,
  );
}

function parsePipeline(written: string, locate: (name: string) => { place?: Place; sourceLine?: string }): Pipeline {
  let engine: Engine | undefined;
  let format: Format | undefined;
  const [textCiphers, dataCiphers]: [Cipher[], Cipher[]] = [[], []];
  for (const stage of withModernNames(written.trim()).split('|')) {
    const [name = '', option] = stage.trim().split(/\s+/);
    const fault = (message: string) => new BrineError(message, locate(name));
    const asCipher = CIPHERS.find((known) => known === name);
    if (asCipher) {
      (format ? dataCiphers : textCiphers).push(asCipher);
      continue;
    }
    const [asEngine, asFormat] = [ENGINES.find((known) => known === name), FORMATS.find((known) => known === name)];
    if (!asEngine && !asFormat) throw fault(describeUnsupported(name));
    if (format) throw fault(`the renderer '${name}' cannot follow '${format}', which must come last`);
    if (asEngine && textCiphers[0])
      throw fault(`'${name}' must come before '${textCiphers[0]}': plaintext is never a template`);
    if (engine && asEngine) throw fault(`'${name}' cannot follow '${engine}': rendered text is never rendered again`);
    if (asEngine && option !== undefined) throw fault(`the renderer '${name}' takes no option '${option}'`);
    engine ??= asEngine;
    format = asFormat;
  }
  return { engine, textCiphers, format, dataCiphers };
}

/** `yaml_jinja` is the old spelling of `jinja|yaml`. */
function withModernNames(written: string): string {
  return written.replace(/^(yaml|yamlex|json)_(jinja|mako|wempy)$/, '$2|$1');
}

function describeUnsupported(name: string): string {
  const unsupported = `the renderer '${name}' is not supported`;
  if (['py', 'pydsl', 'pyobjects'].includes(name)) {
    return `${unsupported}, since Brine runs no Python; write the file for jinja|yaml or handlebars|yaml`;
  }
  if (['mako', 'wempy', 'cheetah', 'genshi', 'stateconf'].includes(name)) {
    return `${unsupported}; write the file for jinja|yaml or handlebars|yaml`;
  }
  if (['yamlex', 'toml', 'msgpack', 'json5', 'hjson', 'dson'].includes(name)) return `${unsupported}; use yaml or json`;
  if (['pass', 'aws_kms'].includes(name)) {
    return `${unsupported}; decrypt the values in an external pillar, such as cmd_yaml`;
  }
  const known = [...ENGINES, ...FORMATS, ...CIPHERS];
  return `there is no renderer '${name}'${didYouMean(name, known) || `; the renderers are ${known.join(', ')}`}`;
}
