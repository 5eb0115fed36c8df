import { BrineError, describePlace, dict, excerpt, isDict, isList, isTruthy, type Value } from '@brine/core';
import {
  parseJson,
  parseYaml,
  parseYamlDocument,
  parseYamlFragment,
  RepeatedKeyError,
  TextError,
} from '@brine/formats';
import type { Origin, Rendered } from '@brine/jinja';
import type { RenderedData } from './contract';
import type { Format } from './pipeline';
import { SourceLines } from './source-lines';

/** Text that no engine touched, in which each character is its own origin. */
export function verbatim(text: string, file: string): Rendered {
  const lines = new SourceLines(text, file);
  return { text, originOf: (offset) => lines.originAt(offset) };
}

/** The last stage of a pipeline. As in Salt, a file with nothing in it is an empty mapping. */
export function readData(format: Format, rendered: Rendered, file: string): RenderedData {
  if (format === 'yaml') return readYamlDocument(rendered, file);
  const shebang = /^#!(?!\/).*\r?\n?/.exec(rendered.text)?.[0] ?? '';
  const body = rendered.text.slice(shebang.length);
  if (format === 'text') return unplaced(body);
  if (body.trim() === '') return unplaced(dict());
  return unplaced(pointingBack(rendered, () => parseJson(shebang.replace(/./g, ' ') + body, file)));
}

export function unplaced(value: Value): RenderedData {
  return { value, placeOf: () => undefined };
}

export function readYaml(rendered: Rendered): Value {
  return pointingBack(rendered, () => parseYaml(rendered.text, 'the rendered text'));
}

export function readYamlFragment(rendered: Rendered): Value {
  return pointingBack(rendered, () => parseYamlFragment(rendered.text, 'the rendered text'));
}

export function readJson(rendered: Rendered): Value {
  return pointingBack(rendered, () => parseJson(rendered.text, 'the rendered text'));
}

function readYamlDocument(rendered: Rendered, file: string): RenderedData {
  const document = pointingBack(rendered, () => parseYamlDocument(rendered.text, file));
  return {
    value: isTruthy(document.value) ? document.value : dict(),
    placeOf(container, key) {
      const offset = isDict(container) || isList(container) ? document.offsetOf(container, key) : undefined;
      return offset === undefined ? undefined : rendered.originOf(offset)?.place;
    },
  };
}

/** Runs a parser, and moves its error from the rendered text to the spot in the template that produced it. */
function pointingBack<T>(rendered: Rendered, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof TextError)) throw error;
    const origin = rendered.originOf(Math.min(error.offset, rendered.text.length - 1));
    const moved = new BrineError(messageOf(error, origin, rendered), { ...origin, cause: error });
    if (error.sourceLine && error.sourceLine !== origin?.sourceLine)
      moved.trail.push(...quoteLine('which renders as', error));
    moved.trail.push(...(origin?.trail ?? []));
    throw moved;
  }
}

function messageOf(error: TextError, origin: Origin | undefined, rendered: Rendered): string {
  if (!(error instanceof RepeatedKeyError)) return error.message;
  const earlier = rendered.originOf(error.earlierOffset);
  if (!earlier || !origin) return error.message;
  const place = describePlace(earlier.place);
  const isSameSpot = place === describePlace(origin.place);
  return RepeatedKeyError.describe(error.key, isSameSpot ? 'an earlier pass over this same line' : place);
}

/** The line at fault under a heading, as steps for another error's trail. */
export function quoteLine(heading: string, { sourceLine = '', place }: TextError): string[] {
  // A trail is indented by two columns, and this line should stand right under the template's.
  return [heading, ...excerpt(sourceLine, place?.column).map((line) => line.slice(2))];
}
