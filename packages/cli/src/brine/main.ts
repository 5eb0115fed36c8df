import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { BRINE_VERSION, describeError, type Value } from '@brine/core';
import { formatOutput } from '@brine/output';
import * as review from '@brine/review';
import { Command } from 'commander';
import { complain } from '../command';
import { TRANSFORM_PROGRAM } from '../helper-programs';
import { isInColor, withReviewFlags, type ReviewFlags } from './flags';

/** As `diff` and `grep` have them: nothing to report, something to report, and no answer. */
const CODES = { clean: 0, found: 1, trouble: 2 } as const;

const TREE = "the folder that holds salt/ and pillar/; by default this one, or with -c the master's own roots";

export async function brine(): Promise<number> {
  let code: number = CODES.trouble;
  const program = new Command('brine')
    .description('Reviews a tree with no master, minion or root, and without making a host call.')
    .version(`brine ${BRINE_VERSION}`, '--version')
    .exitOverride();

  withReviewFlags(program.command('check'), ['text', 'json'])
    .description('Compiles, validates and renders all that each minion would get.')
    .argument('[tree]', TREE)
    .option('--strict', 'exit 1 also for a warning, a lack, or anything that was not checked')
    .action(async (tree: string | undefined, flags: ReviewFlags) => {
      code = await onSite(flags, (site) => check(site, tree, flags));
    });

  withReviewFlags(program.command('diff'), ['text', 'json'])
    .description('Shows what a change to the tree changes on each minion.')
    .argument('<old>', "a folder, a git revision, or a file with the JSON of Salt's state.show_lowstate")
    .argument('[new]', "a folder or a git revision; by default this folder, or with -c the master's own roots")
    .option('--repo <dir>', 'the folder, in a git repository, that holds the tree in each revision', '.')
    .option('--strict', 'exit 2 if anything was not checked')
    .action(async (old: string, now: string | undefined, flags: ReviewFlags & { repo: string }) => {
      code = await onSite(flags, (site) => diff(site, { old, new: now, repository: flags.repo }, flags));
    });

  withReviewFlags(program.command('graph'), ['dot', 'mermaid', 'json'])
    .description("Prints one minion's requisite graph, for Graphviz or Mermaid.")
    .argument('[tree]', TREE)
    .option('--id <minion>', 'the minion, unless the minions file has only one')
    .action(async (tree: string | undefined, flags: ReviewFlags & { id?: string }) => {
      code = await onSite(flags, async (site) => printGraph(await review.graph(site, tree, flags.id), flags));
    });

  await program.parseAsync();
  return code;
}

async function check(site: review.Site, tree: string | undefined, flags: ReviewFlags): Promise<number> {
  const report = await review.check(site, tree);
  process.stdout.write(
    flags.out === 'json' ? json(review.checkAsData(report)) : review.checkAsText(report, isInColor(flags)),
  );
  const isSpotless = report.findings.length + report.lacks.length === 0;
  return has('fault', report) || (flags.strict && !isSpotless) ? CODES.found : CODES.clean;
}

async function diff(site: review.Site, sides: review.Sides, flags: ReviewFlags): Promise<number> {
  const report = await review.diff(site, sides);
  process.stdout.write(
    flags.out === 'json' ? json(review.diffAsData(report)) : review.diffAsText(report, isInColor(flags)),
  );
  if (has('fault', report) || report.minions === 0 || (flags.strict && has('unchecked', report))) return CODES.trouble;
  return report.groups.length > 0 ? CODES.found : CODES.clean;
}

function printGraph(graph: review.Graph, { out }: ReviewFlags): number {
  if (out === 'json') process.stdout.write(json(review.graphAsData(graph)));
  else {
    process.stdout.write(out === 'dot' ? review.graphAsDot(graph) : review.graphAsMermaid(graph));
    process.stderr.write(review.graphFindingsAsText(graph));
  }
  return has('fault', graph) ? CODES.found : CODES.clean;
}

/** Gives `work` a scratch folder, for the copies of revisions and scripts, which goes however the command ends. */
async function onSite(flags: ReviewFlags, work: (site: review.Site) => Promise<number>): Promise<number> {
  try {
    const scratch = mkdtempSync(join(tmpdir(), 'brine-review-'));
    process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
    for (const name of ['SIGINT', 'SIGTERM'] as const)
      process.once(name, () => process.exit(128 + constants.signals[name]));
    return await work(review.readSite({ ...flags, scratch, transformProgram: TRANSFORM_PROGRAM }));
  } catch (error) {
    complain(`ERROR: ${describeError(error)}`);
    return CODES.trouble;
  }
}

function has(level: review.Finding['level'], { findings }: { readonly findings: readonly review.Finding[] }): boolean {
  return findings.some((finding) => finding.level === level);
}

function json(data: Value): string {
  return formatOutput('json', data, { color: false, stateOutput: 'full', stateVerbose: true });
}
