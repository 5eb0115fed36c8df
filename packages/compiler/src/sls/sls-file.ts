import { BrineError, describePlace, type Dict, type Place, type Value } from '@brine/core';
import type { RenderedData } from '@brine/render';

/** The spot in a top file or an `include` that brought a file in. */
export interface Mention {
  readonly how: 'included from' | 'named in';
  readonly file: SlsFile;
  readonly spot: Spot;
}

/** An entry of a mapping or list in a file's data. Its place in the source is worked out only when needed. */
export type Spot = readonly [container: Dict | readonly Value[], key: Value];

export interface SlsAddress {
  /** The dotted name. A top file has none. */
  readonly sls: string;
  readonly saltenv: string;
  readonly path: string;
  readonly mention?: Mention | undefined;
}

export interface SlsSource extends SlsAddress {
  readonly text: string;
}

/** A rendered state, pillar or top file, which can say where each part of its data was written. */
export class SlsFile {
  readonly #rendered: RenderedData;
  #lines: string[] | undefined;

  constructor(
    readonly source: SlsSource,
    rendered: RenderedData,
  ) {
    this.#rendered = rendered;
  }

  get value(): Value {
    return this.#rendered.value;
  }

  placeOf(spot?: Spot): Place {
    return (spot && this.#rendered.placeOf(...spot)) ?? { file: this.source.path, line: 1 };
  }

  fault(message: string, spot?: Spot): BrineError {
    return this.explain(new BrineError(message, { place: this.placeOf(spot) }));
  }

  /** Gives an error that lies in this file its line, and the chain of includes that led here. */
  explain(error: BrineError): BrineError {
    if (error.place?.file === this.source.path && this.source.text !== '') {
      this.#lines ??= this.source.text.split(/\r?\n/);
      error.sourceLine ??= this.#lines[error.place.line - 1];
    }
    return withTrail(error, this.source);
  }
}

export function withTrail(error: BrineError, source: SlsAddress): BrineError {
  if (source.saltenv !== 'base') error.trail.push(`in the environment '${source.saltenv}'`);
  for (let { mention } = source; mention; { mention } = mention.file.source) {
    error.trail.push(`${mention.how} ${describePlace(mention.file.placeOf(mention.spot))}`);
  }
  return error;
}

/** The full name for a name that starts with dots, or undefined if it climbs out of the roots. */
export function absoluteName(name: string, { sls, path }: SlsAddress): string | undefined {
  const rest = name.replace(/^\.+/, '');
  const levels = name.length - rest.length;
  if (levels === 0) return name;
  const isPackage = path === `${sls.replaceAll('.', '/')}/init.sls`;
  const steps = [...sls.split('.'), ...(isPackage ? ['init'] : [])];
  return levels > steps.length ? undefined : [...steps.slice(0, -levels), rest].join('.');
}
