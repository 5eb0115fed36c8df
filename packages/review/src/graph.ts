import { buildCatalog, statesIn } from '@brine/catalog';
import { BrineError, didYouMean, str, type Catalog, type Draft, type Place, type Reference } from '@brine/core';
import { inReadingOrder, keyOfFinding, Tally, type Finding, type Shared } from './findings';
import type { Minion } from './inputs/minions';
import type { Site } from './inputs/site';
import { Inspector, subjectFor } from './inspect/inspector';
import { hidden, withoutSecrets } from './inspect/notebook';
import { Tree } from './tree';

export interface GraphNode {
  readonly fun: string;
  readonly id: string;
  readonly name: string;
  readonly sls: string;
  readonly place: Place;
}

/** From the state that comes first to the one that has the requisite. Both are positions among the nodes. */
export interface Edge {
  readonly from: number;
  readonly to: number;
  readonly kind: string;
}

export interface Graph {
  readonly minion: string;
  /** In running order, if they have one. */
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly Edge[];
  readonly findings: readonly Shared<Finding>[];
}

/** One minion's requisite graph. `id` may be left out if the minions file has only one. */
export async function graph(site: Site, folder: string | undefined, id: string | undefined): Promise<Graph> {
  const subject = subjectFor(chosenMinion(site, id));
  const tree = await Tree.open(site, folder);
  const inspection = await new Inspector(tree).inspect(subject, { rendersFiles: false }).finally(() => tree.close());
  const catalog = inspection.catalog ?? withCycles(inspection.draft);
  const shown = (text: string): string => hidden(text, subject.secrets);
  const findings = new Tally(keyOfFinding);
  for (const finding of inspection.findings)
    if (finding.level !== 'warning') findings.add(withoutSecrets(finding, subject.secrets), subject.id);
  return {
    minion: subject.id,
    nodes: (catalog?.states ?? []).map((state) => ({
      ...{ fun: `${state.module}.${state.fun}`, id: shown(state.id), name: shown(str(state.name)), sls: state.sls },
      place: tree.locate(state.place, 'states', state.saltenv),
    })),
    edges: catalog ? edgesOf(catalog) : [],
    findings: inReadingOrder(findings.list()),
  };
}

function chosenMinion({ fleet: { minions }, options }: Site, id: string | undefined): Minion {
  const found =
    id === undefined ? (minions.length === 1 ? minions[0] : undefined) : minions.find((each) => each.id === id);
  if (found) return found;
  if (id === undefined) throw new BrineError(`${options.minions} has ${minions.length} minions; choose one with --id`);
  const suggestion = didYouMean(
    id,
    minions.map((each) => each.id),
  );
  throw new BrineError(`${options.minions} has no grains for '${id}'${suggestion}`);
}

/** A cycle is when the picture is most needed. Any other fault that leaves no catalog is among the findings. */
function withCycles({ states, includes, excluded }: Draft): Catalog | undefined {
  try {
    return buildCatalog(states, { includes, excluded, isUnordered: true });
  } catch (error) {
    if (error instanceof BrineError) return undefined;
    throw error;
  }
}

function edgesOf({ states, groups, listeners }: Catalog): Edge[] {
  const into = (to: number, kind: string, references: readonly Reference[]): Edge[] =>
    statesIn(groups, references).map((from) => ({ from, to, kind }));
  return [
    // A prereq runs before its target, which holds the other end of it.
    ...states.flatMap(({ requisites = new Map<never, never>() }, to) =>
      [...requisites].flatMap(([kind, references]) =>
        kind === 'prereq' ? [] : into(to, kind === 'prerequired' ? 'prereq' : kind, references),
      ),
    ),
    ...listeners.flatMap(({ reacting, changing }) =>
      statesIn(groups, [reacting]).flatMap((to) => into(to, 'listen', [changing])),
    ),
  ];
}
