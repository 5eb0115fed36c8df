import { BrineError, describePlace, isDict, isList, type Dict, type Value } from '@brine/core';
import { decodeText, parseArgument, parseJson, parseYaml } from '@brine/formats';
import type { Exchange } from '../parts';
import { HttpFault } from './fault';

const SOURCE = 'body';
const FORM = 'application/x-www-form-urlencoded';
const MOST_CALLS = 1000;

const READERS = new Map<string, (text: string) => Value>([
  ['application/json', (text) => parseJson(text, SOURCE)],
  ['application/x-yaml', (text) => parseYaml(text, SOURCE)],
  ['application/yaml', (text) => parseYaml(text, SOURCE)],
  ['text/yaml', (text) => parseYaml(text, SOURCE)],
  [FORM, readForm],
  ['text/plain', readJsonOrText],
]);

/** The body as it came, and what it says. An empty one says None. */
export async function readBody(exchange: Exchange): Promise<{ text: string; value: Value }> {
  const bytes = await exchange.req.arrayBuffer().catch(() => {
    throw new HttpFault(400, 'the body did not arrive whole');
  });
  if (bytes.byteLength === 0) return { text: '', value: null };
  const read = READERS.get(typeOf(exchange));
  if (!read) throw new HttpFault(415, `the Content-Type must be one of ${[...READERS.keys()].join(', ')}`);
  try {
    const text = decodeText(Buffer.from(bytes), SOURCE);
    return { text, value: read(text) };
  } catch (error) {
    if (!(error instanceof BrineError)) throw error;
    throw new HttpFault(400, error.place ? `${describePlace(error.place)}: ${error.message}` : error.message);
  }
}

/** The one mapping, or the list of them, that a body holds. */
export async function readMappings(exchange: Exchange): Promise<Dict[]> {
  const { text, value } = await readBody(exchange);
  // `curl -d` calls every body a form.
  if (typeOf(exchange) === FORM && /^\s*[[{]/.test(text)) {
    throw new HttpFault(400, 'the body was sent as a form; for JSON, send Content-Type: application/json');
  }
  const items = isList(value) ? value : [value];
  if (!items.every(isDict)) throw new HttpFault(400, 'the body must be a mapping, or a list of mappings');
  if (items.length > MOST_CALLS) throw new HttpFault(413, `a request may hold at most ${MOST_CALLS} calls`);
  return items;
}

function typeOf({ req }: Exchange): string {
  return (req.header('Content-Type') ?? '').replace(/;.*/, '').trim().toLowerCase();
}

/** A form has only text, so its arguments are read as on a command line. A field that is repeated is a list. */
function readForm(text: string): Dict {
  const fields = new Map<string, Value[]>();
  for (const [name, written] of new URLSearchParams(text)) {
    const values = fields.get(name) ?? [];
    values.push(name === 'arg' || name === 'kwarg' ? parseArgument(written) : written);
    fields.set(name, values);
  }
  return new Map(
    [...fields].map(([name, values]) => [name, values.length > 1 || name === 'arg' ? values : (values[0] ?? '')]),
  );
}

function readJsonOrText(text: string): Value {
  try {
    return parseJson(text, SOURCE);
  } catch (error) {
    if (error instanceof BrineError) return text;
    throw error;
  }
}
