import { BrineError, type Awaitable, type Kwargs, type Value } from '@brine/core';
import { asString, defined, operationsFrom, ownAttribute, TemplateObject, type Filter, type Test } from '@brine/jinja';
import type { RenderScope } from '../../contract';
import { addressFilters } from './addresses';
import { combinationFilters } from './combinations';
import { encodingFilters } from './encoding';
import { hostFilters } from './host';
import { isPlainList, listFilters } from './lists';
import { mappingFilters } from './mappings';
import { matchesAtStart, patternFilters } from './patterns';
import { serializerFilters } from './serializers';
import { setFilters } from './sets';
import { textFilters } from './text';
import { volatileFilters } from './volatile';

export function saltFilters(): ReadonlyMap<string, Filter<RenderScope>> {
  return operationsFrom({
    ...addressFilters,
    ...combinationFilters,
    ...encodingFilters,
    ...hostFilters,
    ...listFilters,
    ...mappingFilters,
    ...patternFilters,
    ...serializerFilters,
    ...setFilters,
    ...textFilters,
    ...volatileFilters,
    method_call: callMethod,
  });
}

export function saltTests(): ReadonlyMap<string, Test<RenderScope>> {
  return operationsFrom<Value, boolean, unknown>({
    list: ['', isPlainList],
    match: ['rgx ignorecase? multiline?', matchesAtStart],
  });
}

/** As in Salt, a method that is not there gives None. */
function callMethod(value: Value, [name, ...args]: readonly Value[], kwargs: Kwargs): Awaitable<Value> {
  const method = ownAttribute(defined(value), asString(name));
  if (method === undefined) return null;
  if (method instanceof TemplateObject && method.call) return method.call(args, kwargs);
  throw new BrineError(`'${asString(name)}' is not a method`);
}
