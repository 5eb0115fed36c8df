import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { extname } from 'node:path';
import { parseSaltUrl } from '@brine/core';
import { either, listOf, optional, text, type Arguments, type HostContext } from '@brine/functions';
import { dataOf, type Content } from '../file/content';
import { findSource, missingSource, type Source } from '../file/source';
import { renderSource, templateParameters, templateVariables } from '../file/template';
import { createFile, temporaryPath } from '../host/replace-file';
import { findIdentity } from './identity';
import { lineOf } from './launch';
import { commandParameters } from './parameters';
import { runCommand, type CommandResult } from './run';
import { quoteWord } from './words';

export const scriptParameters = {
  args: optional(either(text, listOf(text)), "The script's arguments, as one line or a list of words."),
  ...commandParameters,
  ...templateParameters,
};

export type ScriptOptions = Arguments<typeof scriptParameters>;

export async function findScript(address: string, options: ScriptOptions, context: HostContext): Promise<Source> {
  const { saltenv = context.saltenv } = options;
  const source = await findSource([{ address }], { saltenv, skip_verify: true, verify_ssl: true }, context);
  if (!source) throw missingSource([{ address }], saltenv);
  return source;
}

/** Fetches a script and renders it, if it is a template. */
export async function loadScript(address: string, options: ScriptOptions, context: HostContext): Promise<Content> {
  const source = await findScript(address, options, context);
  return options.template ? renderSource(source, options.template, templateVariables(options), context) : source;
}

/** Runs a private copy of a script, which is gone afterwards. */
export async function runScript(
  { address, content, interpreter }: { address: string; content: Content; interpreter?: string },
  options: ScriptOptions,
  context: HostContext,
): Promise<CommandResult> {
  const identity = await findIdentity(options.runas ?? context.runas, options.group);
  // The copy goes in the working folder where one is given, which is the way round a /tmp mounted noexec.
  const folder = options.cwd === undefined || options.cwd === '' ? tmpdir() : options.cwd;
  const path = temporaryPath(folder, extname(parseSaltUrl(address)?.path ?? address).replace(/\?.*/s, ''));
  await createFile(path, await dataOf(content), { uid: identity?.user.uid, mode: 0o500 });
  const line = `${lineOf(interpreter === undefined ? [path] : [interpreter, path])} ${lineOf(options.args ?? '')}`;
  let isStillNeeded = false;
  try {
    if (!options.bg) return await runCommand(line, options, context);
    const tidying = ['/bin/sh', '-c', '"$@"; rm -f -- "$0"', path].map(quoteWord).join(' ');
    const started = await runCommand(`${tidying} ${line}`, options, context);
    isStillNeeded = true;
    return started;
  } finally {
    if (!isStillNeeded) await rm(path, { force: true });
  }
}
