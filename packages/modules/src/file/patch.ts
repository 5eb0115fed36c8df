import { BrineError, dict } from '@brine/core';
import {
  alreadyRight,
  cannot,
  defineState,
  flag,
  integer,
  oneOrMore,
  optional,
  required,
  text,
} from '@brine/functions';
import type { Arguments, Outcome, PlanContext } from '@brine/functions';
import { splitWords } from '../cmd/words';
import { attempt, missingPrograms } from '../host/act';
import { absolutePath, followLinks, targetAt } from '../host/paths';
import type { Answer } from '../host/query';
import { needs } from '../plans';
import { planWithoutSource } from './awaited-source';
import { candidate, findSource, type Source } from './source';
import { renderSource, templateParameters, templateVariables } from './template';

const parameters = {
  name: required(text, 'The file to patch, or the folder in which the patch names its files.'),
  source: required(oneOrMore(candidate), 'The patch. Of a list, the first that exists is used.'),
  source_hash: optional(text, 'The digest of a local or http(s) source, or the address of a file that lists it.'),
  source_hash_name: optional(text, 'The name under which that file lists the source.'),
  skip_verify: optional(flag, 'Whether to use an http(s) source without checking its digest.', false),
  template: optional(text, 'The engine that renders the patch: jinja or handlebars.'),
  ...templateParameters,
  options: optional(text, 'More options for the program patch.', ''),
  strip: optional(integer, "For a folder, how many leading folders to take off the patch's paths.", 0),
};

type Patching = Arguments<typeof parameters>;

/** These would keep the state from telling whether the patch has been applied. */
const RESERVED_OPTIONS = /^(-[Nro]|--(forward|reject-file|output|dry-run))/;

export const patch = defineState({
  name: 'file.patch',
  summary: 'Applies a patch, if all of it applies and it has not been applied.',
  parameters,
  refuses: ['reject_file'],
  async plan(args, context) {
    const path = followLinks(await absolutePath(args.name));
    const pending = {
      comment: 'The patch would be applied',
      changes: dict({ retcode: 0, stdout: null, stderr: null }),
    };
    const source = await findSource(args.source, { ...args, saltenv: context.saltenv, verify_ssl: true }, context);
    const missing = missingPrograms('patch');
    if (!targetAt(path)) missing.push({ kind: 'path', name: path });
    const unsure = { ...pending, expected: null };
    if (!source) return planWithoutSource(args.source, context.saltenv, unsure, missing);
    if (missing.length > 0) return needs(missing, unsure);

    context.foresight.relyOn(path);
    const run = await preparePatch(path, source, args, context);
    const trial = await run('--dry-run', '--forward');
    if (trial.status === 0) {
      const hasUnknownEffects = targetAt(path)?.isDirectory() === true;
      const alters = [{ path, becomes: 'unknown' } as const];
      return {
        kind: 'change',
        ...pending,
        hasUnknownEffects,
        alters,
        apply: async () => outcomeOf(await run('--forward')),
      };
    }
    if ((await run('--dry-run', '--reverse', '--force')).status === 0) return alreadyRight('Patch was already applied');
    return cannot(
      `The patch would not apply cleanly, so nothing was changed:\n${trial.stdout}${trial.stderr}`.trimEnd(),
    );
  },
});

async function preparePatch(path: string, source: Source, args: Patching, context: PlanContext) {
  const options = splitWords(args.options);
  const reserved = options.find((option) => RESERVED_OPTIONS.test(option));
  if (reserved !== undefined) throw new BrineError(`the option ${reserved} cannot be given to file.patch`);
  const rendered = args.template && (await renderSource(source, args.template, templateVariables(args), context));
  const stdin = rendered ? Buffer.from(rendered).toString() : undefined;
  const file = await source.fetch();
  // The program applies an empty patch every time.
  if (stdin?.trim() === '' || targetAt(file)?.size === 0) throw new BrineError(`the patch ${source.path} is empty`);
  const input = rendered ? [] : [`--input=${file}`];
  const place = targetAt(path)?.isDirectory() ? [`--directory=${path}`, `--strip=${args.strip}`] : [path];
  const quiet = ['--batch', '--reject-file=-', '--no-backup-if-mismatch'];
  return (...manner: string[]): Promise<Answer> =>
    attempt('patch', [...quiet, ...manner, ...input, ...place, ...options], context, { stdin });
}

function outcomeOf({ status, stdout, stderr }: Answer): Outcome {
  return {
    result: status === 0,
    comment: status === 0 ? 'Patch successfully applied' : 'Failed to apply patch',
    changes: dict({ retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() }),
  };
}
