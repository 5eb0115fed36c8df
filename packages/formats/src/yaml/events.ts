import { parseEvents, YAMLException, type Event } from 'js-yaml';
import { LIMITS } from '../limits';
import type { Source } from '../text';
import { explainSyntaxError } from './explain';
import { StrictLayout } from './strict-layout';

// js-yaml counts a level for a scalar and another for a mapping that it only tries. The builder holds the exact limit.
const PARSER_OPTIONS = { maxDepth: LIMITS.depth + 3 };

/** The syntax of a text, as js-yaml's events. Their offsets are offsets in `source.text`. */
export function readEvents(source: Source): Event[] {
  const asWritten = tryParse(source.text);
  if (!(asWritten instanceof YAMLException)) return asWritten;

  const layout = new StrictLayout(source.text);
  const outcome = layout.text === source.text ? asWritten : tryParse(layout.text);
  if (outcome instanceof YAMLException) throw explainSyntaxError(outcome, source, layout.spans);
  return outcome;
}

function tryParse(text: string): Event[] | YAMLException {
  try {
    return parseEvents(text, PARSER_OPTIONS);
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}
