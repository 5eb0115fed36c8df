import { errorAt } from '../source';
import type { Statement, StatementOf } from './ast';
import { parseExpression } from './expressions';
import type { Token } from './lexer';
import type { Parser } from './parser';
import { parseNewName } from './targets';

export function parseInclude(parser: Parser, at: Token): Statement {
  const template = parseExpression(parser);
  const ignoreMissing = parser.acceptPair('ignore', 'missing');
  return { type: 'include', at, template, ignoreMissing, withContext: parseContext(parser) ?? true };
}

export function parseImport(parser: Parser, at: Token): StatementOf<'import'> {
  const template = parseExpression(parser);
  parser.expect('as');
  const alias = parseNewName(parser);
  return { type: 'import', at, template, alias, withContext: parseContext(parser) ?? false };
}

export function parseFrom(parser: Parser, at: Token): Statement {
  const template = parseExpression(parser);
  parser.expect('import');
  const names = [];
  let withContext = parseContext(parser);
  while (withContext === undefined) {
    names.push(parseImportedName(parser));
    const hasMore = parser.accept(',');
    withContext = parseContext(parser) ?? (hasMore ? undefined : false);
  }
  return { type: 'from', at, template, names, withContext };
}

function parseImportedName(parser: Parser): { name: string; alias: string } {
  const at = parser.current;
  const name = parseNewName(parser);
  if (name.startsWith('_')) throw errorAt(at, 'a name that starts with an underscore cannot be imported');
  return { name, alias: parser.accept('as') ? parseNewName(parser) : name };
}

function parseContext(parser: Parser): boolean | undefined {
  if (parser.acceptPair('with', 'context')) return true;
  return parser.acceptPair('without', 'context') ? false : undefined;
}
