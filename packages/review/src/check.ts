import { covers } from '@brine/catalog';
import { foldOwnIds, inReadingOrder, keyOfFinding, Tally, type Finding, type Shared } from './findings';
import type { Site } from './inputs/site';
import { Inspector, subjectFor } from './inspect/inspector';
import { hidden, withoutSecrets } from './inspect/notebook';
import { listLacks, type ListedLack, type PlacedLack } from './lacks/lack';
import { surveyLacks } from './lacks/survey';
import { Tree } from './tree';

export interface CheckReport {
  readonly minions: number;
  /** On all the minions together. */
  readonly states: number;
  readonly files: number;
  readonly findings: readonly Shared<Finding>[];
  readonly lacks: readonly ListedLack[];
}

/** Compiles, validates and renders all that each minion would get from the tree in `folder`. */
export async function check(site: Site, folder: string | undefined): Promise<CheckReport> {
  const tree = await Tree.open(site, folder);
  try {
    return await checkTree(tree);
  } finally {
    tree.close();
  }
}

async function checkTree(tree: Tree): Promise<CheckReport> {
  const { fleet } = tree.site;
  const inspector = new Inspector(tree);
  const findings = new Tally(keyOfFinding);
  const met = new Tally<PlacedLack>(({ kind, name, place }) => [kind, name, place?.file].join('\0'));
  const idle: string[] = [];
  let [states, files] = [0, 0];
  for (const minion of fleet.minions) {
    const subject = subjectFor(minion);
    const inspection = await inspector.inspect(subject);
    for (const finding of inspection.findings) findings.add(withoutSecrets(finding, subject.secrets), minion.id);
    for (const lack of inspection.lacks) met.add({ ...lack, name: hidden(lack.name, subject.secrets) });
    if (inspection.isWhole && inspection.draft.states.length === 0) idle.push(minion.id);
    states += inspection.draft.states.length;
    files += inspection.files.filter(({ content }) => content).length;
  }
  // One minion may be meant to have none, but if all have none then the tree is not what it was taken for.
  const level = idle.length === fleet.minions.length ? 'fault' : 'warning';
  for (const id of idle)
    findings.add({ level, message: 'no top file gives the minion any states, so its highstate fails' }, id);

  const survey = await surveyLacks(tree);
  for (const finding of [...tree.site.findings, ...tree.findings, ...survey.findings]) findings.add(finding);
  const consumed = tree.transforms.consumedTypes();
  const read = survey.lacks.filter(({ kind, name }) => kind !== 'state function' || !covers(consumed, name));
  return {
    ...{ minions: fleet.minions.length, states, files },
    findings: inReadingOrder([...foldOwnIds(findings.list()), ...fleet.findings]),
    lacks: listLacks(read, met.list()),
  };
}
