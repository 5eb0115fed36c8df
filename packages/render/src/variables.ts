import { posix } from 'node:path';
import type { Value } from '@brine/core';
import type { RenderOptions, RenderScope, TemplateSource } from './contract';

/** The variables that a template starts with, whichever engine renders it. */
export function variablesOf(scope: RenderScope, source: TemplateSource, options: RenderOptions): Map<string, Value> {
  const { variables: given, inherited } = options;
  const variables = new Map<string, Value>()
    .set('grains', scope.grains)
    .set('pillar', scope.pillar)
    .set('opts', scope.opts)
    .set('saltenv', source.saltenv);
  if (source.sls !== undefined) variables.set('sls', source.sls);
  for (const [name, value] of given ?? []) variables.set(name, value);
  if (source.sls !== undefined) addLocation(variables, source);
  for (const [name, value] of inherited?.variables ?? []) if (!given?.has(name)) variables.set(name, value);
  return variables;
}

/** The folder of a path within the roots, which is empty at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

/** `tplfile`, `tpldir` and their kin. */
export function templateLocation(file: string, folder: string): Map<string, Value> {
  return new Map<string, Value>()
    .set('tplfile', file)
    .set('tpldir', folder || '.')
    .set('tpldot', folder.replaceAll('/', '.'))
    .set('tplroot', folder.split('/')[0] || '.');
}

function addLocation(variables: Map<string, Value>, { path, sls }: TemplateSource): void {
  // Salt places a file that is no SLS, such as a top file, at the top of the tree.
  const file = sls === '' ? posix.basename(path) : path;
  const folder = folderOf(file);
  for (const [name, value] of templateLocation(file, folder)) variables.set(name, value);
  variables
    .set('tplpath', path)
    .set('slspath', folder)
    .set('slsdotpath', folder.replaceAll('/', '.'))
    .set('slscolonpath', folder.replaceAll('/', ':'))
    .set('sls_path', folder.replaceAll('/', '_'));
}
