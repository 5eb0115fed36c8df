import { errorAt } from '../source';
import type { Target } from './ast';
import { CONSTANTS } from './expressions';
import type { Parser } from './parser';

/** What is assigned to: `a`, `ns.a`, or several of them, as in `a, (b, c)`. */
export function parseTarget(parser: Parser): Target {
  const at = parser.current;
  const first = parseSingleTarget(parser);
  if (!parser.sees(',')) return first;
  const targets = [first];
  while (parser.accept(',') && !parser.sees(')') && !parser.seesA('close')) targets.push(parseSingleTarget(parser));
  return { type: 'unpack', at, targets };
}

function parseSingleTarget(parser: Parser): Target {
  const at = parser.current;
  if (parser.accept('(')) {
    const target = parser.nested(parseTarget);
    parser.expect(')');
    return target;
  }
  const name = parseNewName(parser);
  if (parser.sees('[')) throw errorAt(parser.current, `cannot assign to an item; use {% do ${name}.update({...}) %}`);
  if (!parser.accept('.')) return { type: 'name', at, name };
  return { type: 'field', at, namespace: name, name: parser.expectName().text };
}

export function parseNewName(parser: Parser): string {
  const token = parser.expectName();
  if (CONSTANTS.has(token.text)) throw errorAt(token, `cannot assign to '${token.text}'`);
  return token.text;
}

/** The variables that an assignment to `target` sets. */
export function namesIn(target: Target): string[] {
  if (target.type === 'unpack') return target.targets.flatMap(namesIn);
  return target.type === 'name' ? [target.name] : [];
}
