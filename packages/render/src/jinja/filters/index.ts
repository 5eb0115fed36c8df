import type { Value } from '@brine/core';
import { operationsFrom, type Filter, type Test } from '@brine/jinja';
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
  });
}

export function saltTests(): ReadonlyMap<string, Test<RenderScope>> {
  return operationsFrom<Value, boolean, unknown>({
    list: ['', isPlainList],
    match: ['rgx ignorecase? multiline?', matchesAtStart],
  });
}
