import { BrineError, dict, str, type Awaitable, type Dict, type FunctionCaller, type Value } from '@brine/core';
import { parseJson, parseYaml } from '@brine/formats';
import { prettyPrint } from '@brine/jinja';
import { asSections, dumpIni, parseIni } from './ini';

export const SERIALIZERS = ['yaml', 'json', 'toml', 'configparser', 'ini', 'python'] as const;

export interface Serializer {
  /** The text without the newline that ends the file. */
  readonly dump: (data: Value) => Awaitable<string>;
  readonly parse?: (text: string, file: string) => Value;
  /** Data as it would be read back, where the format cannot hold all of it. */
  readonly normalize?: (data: Value) => Value;
}

export async function findSerializer(
  name: (typeof SERIALIZERS)[number],
  { options, isEncoded }: { options: Dict; isEncoded: boolean },
  functions: FunctionCaller,
): Promise<Serializer> {
  const dumpWith = (usual: Dict) => async (data: Value) => {
    const kwargs = new Map([...usual, ...options].map(([key, value]) => [str(key), value]));
    return str(await functions.call({ fun: 'slsutil.serialize', args: [name, data], kwargs }));
  };
  if (name === 'json') return { dump: dumpWith(dict({ indent: 2, sort_keys: true })), parse: parseJson };
  if (name === 'yaml')
    return { dump: dumpWith(dict({ default_flow_style: false, allow_unicode: isEncoded })), parse: parseOthersYaml };
  if (options.size > 0) throw new BrineError(`the ${name} serializer takes no serializer_opts`);
  if (name === 'python') return { dump: prettyPrint };
  if (name !== 'toml') return { dump: dumpIni, parse: parseIni, normalize: asSections };
  const { dumpToml, parseToml } = await import('./toml');
  return { dump: dumpToml, parse: parseToml };
}

/** In a state file 0644 is the number 644, and to other programs it is not, so writing it back would change it. */
function parseOthersYaml(text: string, file: string): Value {
  const ambiguous = /^[^#\n]*?(?:[:-] +|[[,] *)(0\d+) *(?:$|[,\]}#])/m.exec(text)?.[1];
  if (ambiguous !== undefined)
    throw new BrineError(`${file} holds ${ambiguous}, which a merge could change; quote it, or write it in decimal`);
  return parseYaml(text, file);
}
