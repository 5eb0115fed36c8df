import { isUtf8 } from 'node:buffer';
import { stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { rendererLineOf } from '@brine/compiler';
import { describeError, type Awaitable } from '@brine/core';
import { refusedArguments } from '@brine/engine';
import { lackedRenderers, MAX_TEMPLATE_BYTES } from '@brine/render';
import type { Finding } from '../findings';
import { ON_MASTER } from '../inspect/absent-host';
import type { Realm, Tree } from '../tree';
import type { PlacedLack } from './lack';
import { callsIn, statesIn, type StateMention } from './mentions';

/** Where Salt looks for a site's Python. */
const PYTHON_FOLDER =
  /^_(auth|beacons|cache|clouds|engines|executors|fileserver|grains|log_handlers|matchers|modules|netapi|output|pillar|proxy|queues|renderers|returners|roster|runners|sdb|serializers|states|thorium|tokens|tops|utils|wheel|wrapper)\/.*\.py$/;
/** Every minion would be without these. The others matter only where a setting or a command names them. */
const ON_EVERY_MINION = /^_(grains|modules|states)\/[^_/][^/]*(\/__init__)?\.py$/;
const PROSE = /\.(md|rst|py)$|(^|\/)\.git\//;
const ORCHESTRATION = ['salt.state', 'salt.function', 'salt.runner', 'salt.wheel', 'salt.wait_for_event'];

type Unplaced = PlacedLack & { readonly line: number };

/** Reads every file of a tree for what Brine lacks, whether or not a minion uses the file. */
export async function surveyLacks(tree: Tree): Promise<{ lacks: PlacedLack[]; findings: Finding[] }> {
  const lacks: PlacedLack[] = [];
  const findings: Finding[] = [];
  const orUnchecked = async <T>(read: () => Awaitable<T>, nothing: T): Promise<T> => {
    try {
      return await read();
    } catch (error) {
      findings.push({ level: 'unchecked', message: `in looking for what Brine lacks: ${describeError(error)}` });
      return nothing;
    }
  };
  for (const realm of ['states', 'pillar'] as const) {
    for (const saltenv of tree.roots[realm].environments()) {
      const files = await orUnchecked(() => tree.roots[realm].list(saltenv).files, []);
      for (const file of files) {
        const placeAt = (line: number) => tree.locate({ file, line }, realm, saltenv);
        if (realm === 'states' && PYTHON_FOLDER.test(file) && !isReplaced(file, files)) {
          lacks.push({ kind: 'Python module', name: file, place: placeAt(1) });
          const message = 'Brine runs no Python; docs/site-modules.md shows how to write this file in JavaScript';
          if (ON_EVERY_MINION.test(file)) findings.push({ level: 'fault', message, place: placeAt(1) });
        }
        const text = await orUnchecked(() => textOf(tree, realm, saltenv, file), '');
        for (const { line, ...lack } of lacksIn(text, file, realm, tree)) lacks.push({ ...lack, place: placeAt(line) });
      }
    }
  }
  return { lacks, findings };
}

/** While a site moves over, its Python stays beside the file of the same name that replaces it. */
function isReplaced(python: string, files: readonly string[]): boolean {
  const [folder, first = ''] = python.split('/');
  const stem = `${folder ?? ''}/${posix.parse(first).name}`;
  const endings = ['.js', '.mjs', '.cjs', ...(folder === '_grains' ? ['', '.sh'] : [])];
  return endings.some((ending) => files.includes(stem + ending));
}

async function textOf(tree: Tree, realm: Realm, saltenv: string, file: string): Promise<string> {
  const path = tree.roots[realm].localPath(saltenv, file);
  if (path === undefined || PROSE.test(file) || (await stat(path)).size > MAX_TEMPLATE_BYTES) return '';
  const bytes = await tree.roots[realm].read(saltenv, file);
  return bytes && isUtf8(bytes) ? new TextDecoder().decode(bytes) : '';
}

function lacksIn(text: string, file: string, realm: Realm, tree: Tree): Unplaced[] {
  const isSls = file.endsWith('.sls');
  const renderers = isSls ? lackedRenderers(rendererLineOf(text) ?? 'yaml') : [];
  // A file among the states may be an orchestration or a reaction, which the master renders.
  const isKnown = (name: string) =>
    ON_MASTER.find(name) ?? (realm === 'states' && tree.declarations.functions.find(name));
  const calls = callsIn(text).filter(({ name }) => !isKnown(name));
  const isYaml = isSls && realm === 'states' && !renderers.some((name) => name.startsWith('py'));
  return [
    ...renderers.map((name) => ({ kind: 'renderer', name, line: 1 }) as const),
    ...calls.map((call) => ({ kind: 'execution function', ...call }) as const),
    ...(isYaml ? statesIn(text).flatMap((state) => lacksOfState(state, tree)) : []),
  ];
}

function lacksOfState({ name: type, line, args }: StateMention, tree: Tree): Unplaced[] {
  const { states, functions } = tree.declarations;
  const declaration = states.find(type);
  if (!declaration) return ORCHESTRATION.includes(type) ? [] : [{ kind: 'state function', name: type, line }];
  return args.flatMap(({ name, value, line }): Unplaced[] => {
    const isSet = !/^(None|null|~)$/.test(value);
    if (refusedArguments({ args: new Map([[name, isSet || null]]) }, declaration).length > 0)
      return [{ kind: 'argument', name: `${name} of ${type}`, line }];
    if (name === 'template' && isSet && /^[a-z]+$/.test(value))
      return lackedRenderers(value).map((engine) => ({ kind: 'renderer', name: engine, line }));
    const fun = name === 'name' ? value : name;
    const isCall = type.startsWith('module.') && /^\w+\.\w+$/.test(fun);
    return isCall && !functions.find(fun) ? [{ kind: 'execution function', name: fun, line }] : [];
  });
}
