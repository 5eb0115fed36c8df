import { posix } from 'node:path';
import {
  dict,
  isDict,
  isList,
  isTruthy,
  leavesOf,
  parseSaltUrl,
  str,
  traverse,
  type Dict,
  type Value,
} from '@brine/core';
import { binderFor, flag, namesArgument, type DeclaredStateFunction, type PlanContext } from '@brine/functions';
import { isHttpUrl, withoutCredentials } from '../host/http';
import { accumulated } from './accumulated';
import type { Content } from './content';
import { managed } from './managed';
import { candidatesOf, contentOf, givesContent } from './managed-content';
import { managedParameters } from './managed-parameters';
import { recurse } from './recurse';
import { recurseParameters } from './recurse-parameters';
import { sharedArguments } from './recurse-steps';
import { serialize, serializedAlone } from './serialize';
import { addressIn, findServedFolder, select } from './served-folder';
import { findSource, localSourcePath, missingSource, type Candidate, type Source } from './source';
import { renderWithOthers, templateVariables } from './template';

/** A file that a state writes or uses, as far as the roots, grains and pillar tell. */
export type FilePreview =
  /** `make` renders it, if it is a template. */
  | { readonly kind: 'known'; readonly name: string; readonly source?: Source | undefined; make(): Promise<Content> }
  | { readonly kind: 'missing'; readonly message: string }
  /** A template that is on the host or the web. */
  | { readonly kind: 'elsewhere'; readonly address: string };

const bindManaged = binderFor({ name: managed.name, parameters: managedParameters });
const bindRecurse = binderFor({ name: recurse.name, parameters: recurseParameters });

const NEED_PATH = ['file.managed', 'file.recurse', 'file.serialize', 'file.directory', 'file.symlink', 'file.absent'];

const TAKE_COMMAND = ['cmd.run', 'cmd.wait'];

/** The arguments in which the other states name files, and which of those `template` is for. */
const TEMPLATE_SOURCES = ['name', 'source', 'sources'];
const OTHER_SOURCES = ['source_hash', 'key_url', 'requirements', 'identity'];

/** What a state's plan is sure to refuse on any host, though its arguments are of the right types. */
export function foreseenRefusal({ name: fun }: DeclaredStateFunction, args: Dict): string | undefined {
  const name = str(args.get('name') ?? '');
  if (NEED_PATH.includes(fun) && !/^[/~]/.test(name)) return `'${name}' is not an absolute path`;
  const source = fun === managed.name ? args.get('source') : undefined;
  const isUnverified =
    !isTruthy(args.get('source_hash') ?? null) && flag.read(args.get('skip_verify') ?? false) !== true;
  if (typeof source === 'string' && isHttpUrl(source) && isUnverified)
    return `${withoutCredentials(source)} needs a source_hash, or skip_verify: True`;
  return undefined;
}

/** The files of one state, which must be shown the states of a run in order. It never looks at a host. */
export async function previewFiles(
  declaration: DeclaredStateFunction,
  args: Dict,
  context: PlanContext,
): Promise<FilePreview[]> {
  if (declaration === managed) return ofManaged(args, context);
  if (declaration === recurse) return ofRecurse(args, context);
  const name = str(args.get('name') ?? '');
  if (declaration === serialize) return [{ kind: 'known', name, make: () => serializedAlone(args, context) }];
  if (declaration === accumulated) await accumulated.plan(args, context);
  if (declaration.name === 'file.decode' && args.get('contents_pillar')) {
    const encoded = traverse(context.pillar, str(args.get('contents_pillar') ?? '')) ?? '';
    return [
      { kind: 'known', name: `${name} (encoded)`, make: () => Promise.resolve(Buffer.from(`${str(encoded)}\n`)) },
    ];
  }
  if (TAKE_COMMAND.includes(declaration.name)) return ofCommand(declaration, args, context);
  return ofOther(declaration, args, context);
}

/** With `template`, the command itself is one. */
function ofCommand({ name: fun }: DeclaredStateFunction, args: Dict, context: PlanContext): FilePreview[] {
  const engine = args.get('template');
  if (typeof engine !== 'string' || engine === '') return [];
  const template = { text: str(args.get('name') ?? ''), path: '<command>', saltenv: context.saltenv };
  const make = async () => Buffer.from(`${await context.templates.renderText(engine, template)}\n`);
  return [{ kind: 'known', name: `<command> (${fun}: ${context.stateId})`, make }];
}

async function ofManaged(written: Dict, context: PlanContext): Promise<FilePreview[]> {
  const args = bindManaged([], written);
  const { name, template, others } = args;
  const candidates = candidatesOf(args);
  if (!template || candidates.length === 0) for (const key of others.keys()) context.passOver(key);
  if (!givesContent(args)) return [];
  if (candidates.length === 0) return [{ kind: 'known', name, make: () => contentOf(args, undefined, context) }];
  return ofFirst(candidates, Boolean(template), context, (source) => ({
    kind: 'known',
    name,
    source,
    make: () => contentOf(args, source, context),
  }));
}

async function ofRecurse(written: Dict, context: PlanContext): Promise<FilePreview[]> {
  const args = bindRecurse([], written);
  if (!args.template) for (const key of args.others.keys()) context.passOver(key);
  for (const address of args.source) {
    const folder = await findServedFolder(address, context.saltenv, context);
    if (!folder) continue;
    const [shared, quiet] = [sharedArguments(args), { ...context, passOver: () => undefined }];
    const { files, symlinks } = select(folder, args);
    const previews = Array.from(symlinks, ([link, target]): FilePreview => {
      const name = `${posix.join(args.name, link)} (link)`;
      return { kind: 'known', name, make: () => Promise.resolve(Buffer.from(`${target}\n`)) };
    });
    for (const file of files) {
      const own = dict({ name: posix.join(args.name, file), source: addressIn(folder, file) });
      previews.push(...(await ofManaged(new Map([...shared, ...own]), quiet)));
    }
    return previews;
  }
  return [
    {
      kind: 'missing',
      message: `The folder ${args.source.join(' or ')} does not exist in the environment '${context.saltenv}'`,
    },
  ];
}

async function ofOther(declaration: DeclaredStateFunction, args: Dict, context: PlanContext): Promise<FilePreview[]> {
  const { parameters } = declaration;
  const takesVariables = Object.hasOwn(parameters, 'context');
  const given = args.has('template') ? args.get('template') : parameters.template?.fallback?.();
  const engine = takesVariables && typeof given === 'string' ? given : '';
  const others = new Map(takesVariables ? [...args].filter(([key]) => !namesArgument(declaration, str(key))) : []);
  if (!engine) for (const key of others.keys()) context.passOver(key);

  const previews: FilePreview[] = [];
  for (const argument of [...TEMPLATE_SOURCES, ...OTHER_SOURCES]) {
    const isTemplate = engine !== '' && TEMPLATE_SOURCES.includes(argument);
    for (const candidates of choicesIn(argument, args.get(argument) ?? null)) {
      const known = (source: Source): FilePreview => ({
        ...{ kind: 'known', name: `${source.address} (${declaration.name}: ${context.stateId})`, source },
        make: async () =>
          isTemplate
            ? renderWithOthers(source, { engine, variables: variablesFor(declaration, args, source), others }, context)
            : source,
      });
      if (isTemplate || candidates.some(({ address }) => parseSaltUrl(address)))
        previews.push(...(await ofFirst(candidates, isTemplate, context, known)));
    }
  }
  return previews;
}

/** Of a `source` that is a list, the first that exists is used. A script's `name` may go on with its arguments. */
function choicesIn(argument: string, value: Value): Candidate[][] {
  if (value === null) return [];
  if (argument === 'name') return /^salt:\/\/\S+/.exec(str(value))?.map((address) => [{ address }]) ?? [];
  const addresses =
    argument === 'source' ? [value].flat().map((each) => (isDict(each) ? [...each.keys()] : each)) : value;
  const candidates = leavesOf(addresses).flatMap((address) => (address === '' ? [] : { address }));
  return argument === 'source' && isList(value) ? [candidates] : candidates.map((each) => [each]);
}

function variablesFor({ name }: DeclaredStateFunction, args: Dict, { address }: Source) {
  const [defaults, context] = [args.get('defaults'), args.get('context')].map((each) =>
    isDict(each) ? each : undefined,
  );
  const own = name === 'cron.file' ? dict({ source: address, user: args.get('user') ?? 'root' }) : undefined;
  return templateVariables({ defaults, context }, own);
}

/** Looks no further than the first candidate that is not in the roots, since only the host could say if that exists. */
async function ofFirst(
  candidates: readonly Candidate[],
  isTemplate: boolean,
  context: PlanContext,
  known: (source: Source) => FilePreview,
): Promise<FilePreview[]> {
  const { saltenv } = context;
  for (const { address } of candidates) {
    if (isHttpUrl(address) || localSourcePath(address) !== undefined)
      return isTemplate ? [{ kind: 'elsewhere', address: withoutCredentials(address) }] : [];
    const source = await findSource([{ address }], { saltenv, skip_verify: true, verify_ssl: true }, context);
    if (source) return [known(source)];
  }
  return [{ kind: 'missing', message: missingSource(candidates, saltenv).message }];
}
